"""Uses the desk in Chromium, on a desktop and on a phone.

Run `cargo xtask run 14` first. This needs `pip install playwright`, and `chromium` on the PATH.
If SCREENSHOTS names a folder, a picture of each screen is saved there.
"""

import os
import shutil
import socket
import sys
import unittest
from concurrent.futures import ThreadPoolExecutor
from urllib.parse import urlsplit

from desk import PROGRAM, Desk, Model
from playwright.sync_api import Browser, Locator, Page, expect, sync_playwright

# Whatever reaches past the side of the window. A wide table scrolls inside its reply.
CUT_OFF = """() => [...document.querySelectorAll("body *:not(.model *)")]
    .filter((it) => it.getBoundingClientRect().right > innerWidth).map((it) => it.outerHTML)"""
# The page also polls whenever its tab is shown.
POLL_OFTEN = "setInterval(() => document.dispatchEvent(new Event('visibilitychange')), 150)"
browser: Browser


def setUpModule() -> None:
    global browser
    playwright = unittest.enterModuleContext(sync_playwright())
    browser = playwright.chromium.launch(
        executable_path=shutil.which("chromium"), args=["--disable-gpu", "--disable-quic"]
    )
    expect.set_options(timeout=30_000)


def button(within: Page | Locator, name: str) -> Locator:
    return within.get_by_role("button", name=name, exact=True)


def card(page: Page, order: int) -> Locator:
    return page.locator("#cards > li", has_text=f"order {order} ")


def say(page: Page, text: str) -> None:
    expect(button(page, "Send")).to_be_enabled()
    page.get_by_label("Your message").fill(text)
    button(page, "Send").click()
    expect(page.locator("#log .customer").last).to_have_text(text)


def aim(target: Locator) -> tuple[float, float]:
    """Where the button is, once it can be clicked."""
    target.click(trial=True)
    box = target.bounding_box()
    assert box
    return box["x"] + box["width"] / 2, box["y"] + box["height"] / 2


class Desktop(unittest.TestCase):
    width = 1280

    def start(self, *args: str, customers: int = 2) -> Desk:
        self.desk = self.enterContext(Desk(*args, customers=customers))
        self.profile = self.enterContext(browser.new_context(viewport={"width": self.width, "height": 760}))
        return self.desk

    def tab(self, token: str = "") -> Page:
        page = self.profile.new_page()
        errors: list[str] = []
        page.on("pageerror", lambda error: errors.append(error.message))
        self.addCleanup(self.assertEqual, errors, [])
        page.goto(f"{self.desk.url}/#token={token}" if token else self.desk.url)
        page.evaluate(POLL_OFTEN)
        return page

    def both(self) -> tuple[Page, Page]:
        desk = self.start()
        return self.tab(desk.customers[1]), self.tab(desk.staff)

    def look(self, page: Page, screen: str) -> None:
        self.assertEqual(page.evaluate(CUT_OFF), [])
        if folder := os.environ.get("SCREENSHOTS"):
            page.screenshot(path=f"{folder}/{screen}-{self.width}.png")

    def test_a_double_click_at_any_gap_decides_one_card_while_others_come_and_go(self) -> None:
        desk = self.start(customers=110)
        names = {customer: desk.ask_for_refund(customer) for customer in range(3, 9)}
        page, meant = self.tab(desk.staff), {}
        others = self.enterContext(ThreadPoolExecutor(4))
        # Of each three cards, the first leaves, the second is approved, and the third stays.
        for first, gap in zip(range(3, 100, 3), range(0, 601, 20)):
            point = aim(button(card(page, 1001 + first), "Approve"))
            leaving = others.submit(desk.refuse, names[first])
            arriving = others.submit(lambda: {it: desk.ask_for_refund(it) for it in range(first + 6, first + 9)})
            page.mouse.click(*point)
            page.wait_for_timeout(gap)
            page.mouse.click(*point)
            leaving.result()
            names |= arriving.result()
            expect(card(page, 1001 + first).get_by_role("status")).to_have_text("Paid")
            meant[1001 + first] = 500
        self.assertEqual((desk.paid(), len(meant)), (meant, 31))

    def test_a_click_just_as_a_card_goes_decides_nothing(self) -> None:
        desk = self.start(customers=5)
        first, *_ = [desk.ask_for_refund(customer) for customer in (3, 4, 5)]
        page = self.tab(desk.staff)
        point = aim(button(card(page, 1003), "Approve"))
        desk.refuse(first)
        expect(card(page, 1003)).to_contain_text("No longer open")
        page.mouse.click(*point)
        button(card(page, 1005), "Approve").click()
        expect(card(page, 1005)).to_contain_text("Paid")
        self.look(page, "finished-cards")

        # Clearing does move a card under the pointer, so its buttons start off.
        button(page, "Clear finished").click()
        self.assertTrue(page.evaluate("""() => new Promise(function look(done) {
            const found = document.querySelector("#cards button");
            found ? done(found.disabled) : setTimeout(look, 0, done);
        })"""))
        expect(page.locator("#cards > li")).to_have_count(1)
        self.assertEqual(desk.paid(), {1005: 500})

    def test_a_double_click_on_retry_pays_one_refund(self) -> None:
        desk = self.start(customers=5)
        desk.break_payments()
        page = self.tab(desk.staff)
        for customer in 3, 4, 5:
            desk.ask_for_refund(customer)
            button(card(page, 1000 + customer), "Approve").click()
            expect(card(page, 1000 + customer)).to_contain_text("Failed")
        desk.sql("DROP TRIGGER fault")
        point = aim(button(card(page, 1003), "Retry"))
        page.mouse.click(*point)
        expect(card(page, 1003)).to_contain_text("Paid")
        page.mouse.click(*point)
        card(page, 1004).get_by_role("textbox").fill("Paid in cash.")
        button(card(page, 1004), "Settle").click()
        expect(card(page, 1004)).to_contain_text("Dealt with")
        self.assertEqual(desk.paid(), {1003: 500})

    def test_a_long_queue_comes_a_page_at_a_time_with_the_oldest_first(self) -> None:
        desk = self.start(customers=62)
        for customer in range(3, 63):
            desk.ask_for_refund(customer)
        page = self.tab(desk.staff)
        cards = page.locator("#cards > li")
        expect(cards).to_contain_text([f"order {order} " for order in range(1003, 1053)])
        expect(cards).to_have_count(50)
        button(page, "Next").click()
        expect(cards).to_contain_text([f"order {order} " for order in range(1053, 1063)])
        expect(button(page, "Next")).to_be_disabled()
        button(page, "Back").click()
        expect(cards).to_have_count(50)

    def test_the_staff_read_the_conversation_lower_the_refund_and_need_not_wait_for_the_model(self) -> None:
        customer, staff = self.both()
        expect(staff.locator("#cards")).to_have_attribute("aria-busy", "false")
        self.look(staff, "empty-queue")
        say(customer, "Refund 17")
        say(customer, "It has a scratch")
        expect(customer.locator(".model")).to_have_text("Noted.")
        expect(customer.locator(".action")).to_contain_text("Waiting")
        self.look(customer, "waiting")

        refund = card(staff, 17)
        refund.get_by_text("Customer 1's conversation").click()
        expect(refund).to_contain_text("It has a scratch")
        for rupees, outcome in ("3201", "below the refund"), ("777", "Refund 777 rupees"):
            refund.get_by_label("Rupees").fill(rupees)
            button(refund, "Approve").click()
            expect(refund).to_contain_text("Press Lower first")
            button(refund, "Lower").click()
            expect(refund).to_contain_text(outcome)
        expect(refund).not_to_contain_text("3,200")
        aim(button(refund, "Approve"))
        self.look(staff, "lowered")
        self.assertEqual(self.desk.paid(), {})
        # The scripted model never finishes its reply to a refund of this amount.
        button(refund, "Approve").click()
        expect(refund.get_by_role("status")).to_have_text("Paid")
        self.assertEqual(self.desk.paid(), {17: 777})
        expect(customer.locator(".action.done")).to_contain_text("777 rupees")
        expect(button(customer, "Continue")).to_be_hidden()

    def test_the_customer_is_told_when_a_failed_refund_is_paid(self) -> None:
        customer, staff = self.both()
        self.desk.break_payments()
        say(customer, "Refund 17")
        button(staff, "Approve").click()
        expect(customer.locator("#log > *").last).to_have_text("That did not work.")
        expect(customer.locator("#log")).not_to_contain_text("disk-7")
        expect(card(staff, 17)).to_contain_text("disk-7")
        self.look(staff, "failed")
        self.desk.sql("DROP TRIGGER fault")
        button(staff, "Retry").click()
        expect(customer.locator("#log > *").last).to_have_text("Your money is on its way.")
        for page in customer, staff:
            expect(page.locator(".done")).to_be_visible()
            expect(page.locator(".failed, #problem:not(:empty), .error:not(:empty)")).to_have_count(0)

    def test_the_customer_reads_the_staffs_own_reason_and_answer(self) -> None:
        customer, staff = self.both()
        say(customer, "Refund 17")
        say(customer, "Person")
        aim(button(staff, "Answer"))
        expect(staff.locator("#cards")).to_contain_text("dented frame")
        self.look(staff, "queue")
        for field, choice, words in ("Why", "Refuse", "It is <b>worn</b>."), ("Your answer", "Answer", "Bring it in."):
            expect(customer.locator("#progress")).not_to_contain_text("a reply")
            staff.get_by_label(field).fill(words)
            button(staff, choice).click()
            expect(customer.locator(".action", has_text=words)).to_be_visible()
        self.look(customer, "refused-and-answered")
        self.assertEqual(self.desk.paid(), {})

    def test_a_new_tab_is_signed_in_until_the_customer_signs_out(self) -> None:
        customer, staff = self.both()
        say(customer, "Hello")
        expect(staff.locator("#who")).to_have_text("Staff")
        customer.close()
        customer = self.tab()
        expect(customer.locator(".customer")).to_have_text("Hello")
        staff.reload()
        expect(staff.locator("#who")).to_have_text("Staff")
        for page in staff, customer:
            button(page, "Sign out").click()
            expect(page.locator("#who")).not_to_have_text("Staff")
        expect(customer.locator("#problem")).to_contain_text("not signed in")
        self.look(customer, "signed-out")
        expect(self.tab(self.desk.customers[1]).locator("#problem")).to_contain_text("not signed in")

    def test_a_reply_can_be_read_from_its_start_and_stopped(self) -> None:
        page = self.tab(self.start().customers[1])
        log = page.locator("#log")
        with page.expect_response(lambda it: it.request.method == "POST") as response:
            say(page, "Slowly")
        self.assertEqual(response.value.headers["x-accel-buffering"], "no")
        expect(log).to_contain_text("Line 40.")
        self.assertGreater(log.evaluate("(log) => log.scrollTop"), 0)
        lines = log.evaluate("(log) => (log.scrollTop = 0, log.querySelectorAll('br').length)")
        expect(log).to_contain_text(f"Line {lines + 10}.")
        expect(button(page, "Continue")).to_be_hidden()
        self.look(page, "writing")
        button(page, "Stop").click()
        expect(page.locator("#progress")).to_contain_text("stopped")
        expect(log).to_contain_text(f"Line {lines + 10}.")
        self.assertEqual(log.evaluate("(log) => log.scrollTop"), 0)
        self.look(page, "stopped")
        say(page, "Thanks")
        expect(page.locator(".model").last).to_have_text("Noted.")

    def test_a_reload_goes_on_with_the_reply(self) -> None:
        page = self.tab(self.start().customers[1])
        say(page, "Slowly")
        expect(page.locator(".model")).to_contain_text("Line 3.")
        page.reload()
        expect(page.locator(".model").last).to_have_text("Noted.")
        expect(page.locator(".customer")).to_have_count(1)

    def test_markdown_is_rendered_and_html_stays_text(self) -> None:
        page = self.tab(self.start().customers[1])
        say(page, "Markdown")
        expect(page.locator(".model strong")).to_have_text("Helmet")
        expect(page.locator(".model td").first).to_have_text("17")
        expect(page.locator(".model")).to_contain_text("<script>alert(2)</script>")
        expect(page.locator(".model :is(img, script, [onclick], [style], [href*=javascript i])")).to_have_count(0)
        expect(page.get_by_role("link", name="the shop")).to_have_attribute("href", "https://shop.example/")
        expect(page.get_by_role("link", name="help@")).to_have_attribute("href", "mailto:help@shop.example")
        self.look(page, "markdown")

    def test_a_cut_reply_is_kept_and_a_spent_turn_goes_on_with_no_jargon(self) -> None:
        page = self.tab(self.start().customers[1])
        say(page, "Cut")
        button(page, "Continue").click()
        expect(page.locator(".model")).to_have_text(["The first half", "Noted."])
        say(page, "Mistake")
        expect(page.locator(".model").last).to_have_text("That did not work.")
        expect(button(page, "Send")).to_be_enabled()

        Model.is_looping = True
        self.addCleanup(setattr, Model, "is_looping", False)
        say(page, "Look everywhere")
        expect(page.locator("#progress")).to_contain_text("longer than usual")
        self.look(page, "spent")
        Model.is_looping = False
        button(page, "Continue").click()
        said = ["Cut", "The first half", "Noted.", "Mistake", "That did not work.", "Look everywhere"]
        expect(page.locator("#log > *")).to_have_text([*said, "That did not work."])

    def test_a_conversation_can_be_deleted_once_nothing_waits(self) -> None:
        customer, staff = self.both()
        customer.on("dialog", lambda dialog: dialog.accept())
        expect(button(customer, "Delete")).to_be_disabled()
        self.look(customer, "new")
        say(customer, "Hello")
        button(customer, "New").click()
        say(customer, "Refund 17")
        button(customer, "Delete").click()
        expect(customer.locator("#problem")).to_contain_text("still have something to do")
        button(staff, "Approve").click()
        expect(customer.locator(".model")).to_have_text("Your money is on its way.")
        button(customer, "Delete").click()
        expect(customer.get_by_role("option")).to_have_text(["A new conversation", "Hello"])

    def test_past_the_days_tokens_a_message_stays_in_its_box(self) -> None:
        page = self.tab(self.start("--daily-tokens=10").customers[1])
        say(page, "Hello")
        page.get_by_label("Your message").fill("And again")
        button(page, "Send").click()
        expect(page.locator("#problem")).to_contain_text("today's limit")
        expect(page.get_by_label("Your message")).to_have_value("And again")
        self.look(page, "limit")
        say(self.tab(self.desk.customers[2]), "Hello")


class Phone(Desktop):
    width = 390


class Stalls(unittest.TestCase):
    def test_a_client_that_stalls_in_its_headers_or_its_body_is_let_go(self) -> None:
        desk = self.enterContext(Desk())
        head = f"POST /api/conversations HTTP/1.1\r\nhost: desk\r\nauthorization: Bearer {desk.customers[1]}\r\n"
        address = ("127.0.0.1", urlsplit(desk.url).port)
        in_headers, in_body = [self.enterContext(socket.create_connection(address, 90)) for _ in range(2)]
        in_headers.sendall(head.encode())
        in_body.sendall(f'{head}content-length: 99\r\n\r\n{{"te'.encode())
        self.assertIn(b" 408 ", in_body.makefile("rb").read())
        self.assertNotIn(b" 200 ", in_headers.makefile("rb").read())


if __name__ == "__main__":
    if not (PROGRAM.exists() and shutil.which("chromium")):
        sys.exit(__doc__)
    unittest.main()
