"""Reads the built book in Chromium, on a desktop and on a phone.

Run `cargo xtask book` first. This needs `pip install playwright`, and `chromium` on the PATH.
"""

import functools
import http.server
import re
import shutil
import sys
import threading
import unittest
from pathlib import Path
from urllib.parse import quote

from playwright.sync_api import Page, expect, sync_playwright

ROOT = Path(__file__).resolve().parents[2]
SITE = ROOT / "target/book/site"
LESSONS = sorted(readme.parent for readme in ROOT.glob("lessons/*/README.md"))
# Each chapter's address, and its Markdown.
CHAPTERS = {
    "index.html": ROOT / "README.md",
    **{f"lessons/{lesson.name}/index.html": lesson / "README.md" for lesson in LESSONS},
    **{f"docs/{page.stem}.html": page for page in sorted(ROOT.glob("docs/*.md"))},
}
DESKTOP, PHONE, PAPER = 1280, 390, 600
SMALLEST_TEXT = 10
"""In pixels, for a diagram's labels."""

# What a reader would see is wrong with a page's layout.
LAYOUT_FAULTS = """([isPhone, smallestText]) => {
    const all = (selector) => [...document.querySelectorAll(selector)];
    const faults = [];
    const report = (fault, it) => faults.push(`${fault}: ${it.textContent.trim().slice(0, 50)}`);
    const lines = (element) => {
        const range = new Range();
        range.selectNodeContents(element);
        return new Set([...range.getClientRects()].map((box) => Math.round(box.bottom / 8))).size;
    };
    for (const it of all("html, .content, main pre, main pre > code, main .table-wrapper")) {
        const mayScroll = isPhone && it.matches(".language-rust, .aligned");
        if (!mayScroll && it.scrollWidth > it.clientWidth + 1) report("scrolls sideways", it);
    }
    for (const code of all("main code")) {
        const walker = document.createTreeWalker(code, NodeFilter.SHOW_TEXT);
        while (walker.nextNode()) {
            for (const flag of walker.currentNode.data.matchAll(/--[a-z-]+/g)) {
                const range = new Range();
                range.setStart(walker.currentNode, flag.index);
                range.setEnd(walker.currentNode, flag.index + flag[0].length);
                if (range.getClientRects().length > 1) report(`${flag[0]} is cut in two`, code);
            }
        }
    }
    for (const code of all("main pre > code")) {
        const hasColumns = code.textContent.split("\\n").filter((line) => /\\S   +\\S/.test(line)).length > 1;
        if (isPhone && hasColumns && getComputedStyle(code).whiteSpace !== "pre") report("jumbled columns", code);
        const bare = code.textContent.replace(/"(\\\\.|[^"\\\\])*"/g, "");
        const isClosed = bare.split(/[[{]/).length <= bare.split(/[\\]}]/).length;
        if (code.matches(".language-json") && !isClosed) report("unclosed JSON", code);
    }
    for (const cell of all("main td")) {
        if (cell.clientWidth < 110 && lines(cell) > 4) report("a cramped cell", cell);
    }
    for (const picture of all("main img")) {
        if (!picture.naturalWidth) faults.push(`a missing picture: ${picture.src}`);
    }
    for (const block of all(".mermaid")) {
        const svg = block.shadowRoot.querySelector("svg");
        const scale = svg.getBoundingClientRect().width / svg.viewBox.baseVal.width;
        const labels = [...svg.querySelectorAll("text, p")];
        const size = scale * Math.min(...labels.map((it) => parseFloat(getComputedStyle(it).fontSize)));
        if (size < smallestText) faults.push(`a diagram has ${size.toFixed(1)} px text: draw it narrower`);
        if (labels.some((it) => /Syntax error|<.?mark/.test(it.textContent))) faults.push("a diagram is garbled");
    }
    return faults;
}"""

# The kinds of text whose contrast is under WCAG's 4.5 to 1.
FAINT_TEXT = """() => {
    const light = (colour) => colour.match(/[\\d.]+/g).slice(0, 3)
        .map((it) => (it > 10 ? ((it / 255 + 0.055) / 1.055) ** 2.4 : it / 3295))
        .reduce((sum, it, n) => sum + it * [0.2126, 0.7152, 0.0722][n], 0.05);
    const behind = (it) => {
        const colour = getComputedStyle(it).backgroundColor;
        return colour.startsWith("rgba") ? behind(it.parentElement) : colour;
    };
    const faint = [...document.querySelectorAll("main *, .sidebar *")].filter((it) => {
        const hasText = [...it.childNodes].some((node) => node instanceof Text && node.data.trim());
        const ratio = light(getComputedStyle(it).color) / light(behind(it));
        return hasText && Math.max(ratio, 1 / ratio) < 4.5;
    });
    return [...new Set(faint.map((it) => `${it.localName}.${it.className}`))];
}"""
# What reaches past the right edge of the paper.
CUT_OFF = """() => [...document.querySelectorAll("html, main pre, main pre > code, main .table-wrapper")]
    .filter((it) => it.scrollWidth > it.clientWidth + 1).map((it) => it.textContent.trim().slice(0, 50))"""


class Files(http.server.SimpleHTTPRequestHandler):
    """Serves the book as GitHub Pages does: in a folder, with its own page for a wrong address."""

    def translate_path(self, path: str) -> str:
        return super().translate_path(path.removeprefix("/course") if path.startswith("/course/") else "/none")

    def send_error(self, code: int, *_: object) -> None:
        self.send_response(code)
        self.send_header("Content-Type", "text/html")
        self.end_headers()
        if self.command == "GET":
            self.wfile.write((SITE / "404.html").read_bytes())

    def log_message(self, *_: object) -> None:
        pass


class Book(unittest.TestCase):
    maxDiff = None

    @classmethod
    def setUpClass(cls) -> None:
        handler = functools.partial(Files, directory=SITE)
        server = http.server.ThreadingHTTPServer(("127.0.0.1", 0), handler)
        threading.Thread(target=server.serve_forever, daemon=True).start()
        cls.addClassCleanup(server.server_close)
        cls.site = f"http://127.0.0.1:{server.server_port}/course/"
        playwright = cls.enterClassContext(sync_playwright())
        cls.browser = playwright.chromium.launch(
            executable_path=shutil.which("chromium"), args=["--disable-gpu", "--disable-quic"]
        )
        expect.set_options(timeout=30_000)

    def tab(self, width: int = DESKTOP) -> Page:
        page = self.browser.new_page(base_url=self.site, viewport={"width": width, "height": 800})
        errors: list[str] = []
        page.on("pageerror", lambda error: errors.append(f"{page.url}: {error.message[:100]}"))
        self.addCleanup(self.assertEqual, errors, [])
        self.addCleanup(page.close)
        return page

    def test_each_chapter_is_legible_when_opened_from_a_search(self) -> None:
        for width in DESKTOP, PHONE:
            page = self.tab(width)
            for address, source in CHAPTERS.items():
                with self.subTest(address, width=width):
                    diagrams = re.findall(r"```mermaid\n(.*?)```", source.read_text(), re.S)
                    # A search marks its words wherever they are, so take some from each diagram.
                    words = [word for it in diagrams for word in re.findall(r"\w{4,}", it)[:4]]
                    page.goto(f"{address}?highlight={quote(' '.join(['answer', 'tool', *words]))}")
                    expect(page.locator(".mermaid svg")).to_have_count(len(diagrams))
                    faults = page.evaluate(LAYOUT_FAULTS, [width == PHONE, SMALLEST_TEXT])
                    self.assertEqual(faults, [])
                    self.check_excerpts(page, source)

    def check_excerpts(self, page: Page, source: Path) -> None:
        prose = re.sub(r"(?ms)^````.*?^````", "", source.read_text())
        quoted = re.findall(r"(?m)^[ >]*<!-- source: (\S+)", prose)
        self.assertEqual(page.locator("p:has(+ pre) .origin a").all_text_contents(), quoted)

    def test_a_line_of_100_columns_fits_on_a_desktop(self) -> None:
        page = self.tab()
        page.goto(f"lessons/{LESSONS[0].name}/index.html")
        lines = page.locator("main > pre > code.language-rust").first.evaluate("""async (code) => {
            await document.fonts.ready;
            code.innerHTML = `<span>${"x".repeat(100)}</span>`;
            return code.firstChild.getClientRects().length;
        }""")
        self.assertEqual(lines, 1)

    def test_a_diagram_follows_the_theme(self) -> None:
        page = self.tab()
        page.goto(next(it for it, source in CHAPTERS.items() if "```mermaid" in source.read_text()))
        diagram = page.locator(".mermaid svg").first
        light = diagram.evaluate("(svg) => getComputedStyle(svg).fill")
        page.get_by_label("Change theme").click()
        page.get_by_role("menuitem", name="Navy").click()
        expect(diagram).not_to_have_css("fill", light)

    def test_a_search_for_rag_finds_its_lessons(self) -> None:
        page = self.tab()
        page.goto("index.html?search=RAG")
        for number in ["03", "05"]:
            hits = page.locator(f"#mdbook-searchresults a[href*='lessons/{number}-']")
            expect(hits.first).to_be_visible()

    def test_a_lesson_holds_its_task_and_the_exercise_leads_back(self) -> None:
        page = self.tab()
        for lesson in LESSONS:
            with self.subTest(lesson.name):
                address = f"lessons/{lesson.name}/index.html"
                page.goto(address)
                task = page.locator("blockquote", has_text=f"Exercise {int(lesson.name[:2])}")
                expect(task.locator("li").first).to_be_visible()
                expect(task).not_to_contain_text("//!")
        page.locator("main a[href$='exercise/exercise.rs.html']").last.click()
        expect(page.locator("main")).not_to_contain_text("//!")
        page.locator("main p", has_text="Back to").get_by_role("link").click()
        expect(page).to_have_url(self.site + address)

    def test_the_first_command_gets_the_code(self) -> None:
        page = self.tab()
        for address in list(CHAPTERS)[:2]:
            page.goto(address)
            expect(page.locator("main pre").first).to_contain_text(re.compile(r"^git clone \w+://"))

    def test_a_lesson_leads_to_its_documents(self) -> None:
        page = self.tab()
        page.goto("lessons/12-support-desk/index.html")
        page.locator("main a[href*='policies/refunds']").first.click()
        policy = (ROOT / "lessons/12-support-desk/src/policies/refunds.md").read_text()
        expect(page.locator("main")).to_contain_text(policy.strip().splitlines()[-1].lstrip("- "))

    def test_a_term_is_found_by_a_link_and_by_a_search(self) -> None:
        page = self.tab()
        page.goto("index.html?search=idempotent")
        hit = page.locator("#mdbook-searchresults a").first
        expect(hit).to_have_attribute("href", re.compile("glossary.html.*#idempotent$"))
        page.goto(f"lessons/{LESSONS[0].name}/index.html")
        page.locator("main a[href*='glossary.html#']").first.click()
        expect(page.locator(":target")).to_be_in_viewport()
        page.locator(":target + p a").first.click()
        page.wait_for_url("**/lessons/*/index.html")

    def test_back_returns_to_the_place_below_a_diagram(self) -> None:
        address = next(it for it, source in list(CHAPTERS.items())[1:] if "```mermaid" in source.read_text())
        for width in DESKTOP, PHONE:
            page = self.tab(width)
            page.goto(address)
            expect(page.locator(".mermaid svg").last).to_be_visible()
            link = page.locator("main a[href*='exercise.rs']").last
            link.evaluate("(link) => link.scrollIntoView({ block: 'center' })")
            top = link.bounding_box()["y"]
            link.click()
            page.wait_for_url("**/source/**")
            page.go_back()
            expect(page.locator(".mermaid svg").last).to_be_visible()
            page.evaluate("queue")
            self.assertAlmostEqual(link.bounding_box()["y"], top, delta=3)

    def test_every_file_leads_back(self) -> None:
        for file in SITE.glob("source/**/*.html"):
            self.assertTrue("<p>Back to <a " in file.read_text(), file)

    def test_a_wrong_address_is_styled_and_leads_to_the_book(self) -> None:
        page = self.tab()
        page.goto("lessons/no/such/page.html")
        expect(page.locator("body")).to_have_css("font-family", re.compile("sans-serif"))
        expect(page.get_by_role("link")).to_have_attribute("href", self.site)

    def test_a_skills_front_matter_is_shown_as_it_is_written(self) -> None:
        page = self.tab()
        page.goto(next(SITE.glob("source/**/SKILL-md.html")).relative_to(SITE).as_posix())
        expect(page.locator("main pre").first).to_contain_text(re.compile(r"^---\nname: "))

    def test_the_dark_theme_is_easy_to_read(self) -> None:
        page = self.tab()
        page.emulate_media(color_scheme="dark")
        page.goto("print.html")
        expect(page.locator("html")).to_have_class(re.compile("navy"))
        self.assertEqual(page.evaluate(FAINT_TEXT), [])

    def test_printing_waits_for_the_diagrams_and_cuts_nothing_off(self) -> None:
        page = self.tab(PAPER)
        page.emulate_media(media="print")
        page.add_init_script("""window.print = () => {
            window.undrawn = [...document.querySelectorAll(".mermaid")].filter((it) => !it.shadowRoot.firstChild).length;
        }""")
        page.goto("print.html")
        page.wait_for_function("'undrawn' in window", timeout=120_000)
        self.assertEqual(page.evaluate("undrawn"), 0)
        self.assertEqual(page.evaluate(CUT_OFF), [])

    def test_the_book_ends_with_the_manual(self) -> None:
        page = self.tab()
        page.goto("index.html")
        page.locator(".sidebar a[href*='docs/']").last.click()
        page.wait_for_url("**/docs/*")
        expect(page.locator("a[rel~=prev]")).not_to_have_count(0)
        expect(page.locator("a[rel~=next]")).to_have_count(0)


if __name__ == "__main__":
    if not (SITE.exists() and shutil.which("chromium")):
        sys.exit(__doc__)
    unittest.main()
