//! Reads a web page's own text, without its menus and scripts, as Markdown.

use html5ever::tendril::TendrilSink;
use scraper::{ElementRef, Html, HtmlTreeSink, Selector};

use super::{
    page::one_line,
    table::{cells_spanned, markdown_table},
};

const MAX_DEPTH: usize = 256;
const NEVER_TEXT: &str = "script, style, noscript, template, svg, iframe, button, select, nav, \
    [hidden], [aria-hidden=true], [role=navigation], [role=banner], [role=contentinfo]";
/// On a page that does not mark its main text, these are the site's.
const AROUND_THE_TEXT: &str = "aside, footer, header:not(:has(h1))";
const BLOCKS: &str = "address article aside blockquote caption dd details div dl dt figcaption \
    figure footer form header hr main ol p section summary table td th tr ul";

pub(super) fn title_and_text(html: &str) -> Result<(Option<String>, String), String> {
    let page = parse(html)?;
    let only = |css| match page.select(&selector(css)).collect::<Vec<_>>()[..] {
        [only] => Some(only),
        _ => None,
    };
    let (root, left_out) = match only("main, [role=main]").or(only("article")) {
        Some(main) => (Some(main), selector(NEVER_TEXT)),
        None => (only("body"), selector(&format!("{NEVER_TEXT}, {AROUND_THE_TEXT}"))),
    };
    let mut writer = Writer { left_out: &left_out, text: String::new() };
    root.inspect(|&root| writer.children(root));

    // A <title> often adds the site's name to the heading.
    let title = only("head > title").map(|title| one_line(&title.text().collect::<String>()));
    let title = title.filter(|title| !title.is_empty());
    let heading = root.and_then(|root| root.select(&selector("h1, h2, h3")).next());
    let heading = heading.map(|heading| writer.inline(heading)).filter(|heading| {
        !heading.is_empty() && title.as_ref().is_none_or(|title| title.starts_with(heading))
    });
    Ok((heading.or(title), writer.text))
}

/// The parser slows down as elements nest, so it is fed a little at a time and watched.
fn parse(mut html: &str) -> Result<Html, String> {
    let sink = HtmlTreeSink::new(Html::new_document());
    let mut parser = html5ever::parse_document(sink, Default::default());
    while !html.is_empty() {
        let some;
        (some, html) = html.split_at(html.floor_char_boundary(500));
        parser.process(some.into());
        let so_far = parser.tokenizer.sink.sink.0.borrow();
        if so_far.tree.nodes().next_back().is_some_and(|last| last.ancestors().count() > MAX_DEPTH)
        {
            return Err(format!("its elements nest over {MAX_DEPTH} deep. Look for open tags."));
        }
    }
    Ok(parser.finish())
}

fn selector(css: &str) -> Selector {
    Selector::parse(css).expect("the selectors here are valid")
}

struct Writer<'a> {
    left_out: &'a Selector,
    text: String,
}

impl Writer<'_> {
    fn children(&mut self, parent: ElementRef) {
        for child in parent.children() {
            if let Some(text) = child.value().as_text() {
                self.words(text);
            } else if let Some(element) = ElementRef::wrap(child)
                && !self.left_out.matches(&element)
            {
                self.element(element);
            }
        }
    }

    fn element(&mut self, element: ElementRef) {
        match element.value().name() {
            name @ ("h1" | "h2" | "h3" | "h4" | "h5" | "h6") => {
                let marks = "#".repeat(name[1..].parse().unwrap_or(1));
                self.block(&format!("{marks} {}", self.inline(element)));
            }
            "pre" => {
                self.block(&format!("```\n{}\n```", element.text().collect::<String>().trim_end()));
            }
            // A table that holds headings or tables lays out the page, and is no data.
            "table" if element.select(&selector("table, h1, h2, h3")).next().is_none() => {
                self.table(element);
            }
            "li" => {
                self.end_with("\n");
                self.text += "- ";
                self.children(element);
            }
            "br" => self.end_with("\n"),
            "sup" => self.text += &format!("^{}", self.inline(element)), // Or 10² would be 102.
            name if BLOCKS.split(' ').any(|block| block == name) => {
                if !self.text.ends_with("\n- ") {
                    self.end_with("\n\n");
                }
                self.children(element);
                self.end_with("\n\n");
            }
            _ => self.children(element),
        }
    }

    fn table(&mut self, table: ElementRef) {
        for caption in table.select(&selector("caption")) {
            self.element(caption);
        }
        let (mut rows, mut rows_spanned) = (Vec::new(), Vec::<usize>::new());
        for row in table.select(&selector("tr")) {
            let mut cells = Vec::new();
            for cell in row.child_elements() {
                // A cell from a row above may reach down into this one.
                while rows_spanned.get(cells.len()).is_some_and(|&until| until > rows.len()) {
                    cells.push(String::new());
                }
                let (at, across) = (cells.len(), cells_spanned(cell.attr("colspan")));
                cells.push(self.inline(cell));
                cells.resize(at + 1 + across, String::new());
                rows_spanned.resize(rows_spanned.len().max(cells.len()), 0);
                let until = rows.len() + 1 + cells_spanned(cell.attr("rowspan"));
                rows_spanned[at..cells.len()].fill(until);
            }
            rows.push(cells);
        }
        self.block(&markdown_table(&rows));
    }

    /// An element's text on one line, without the mark that some sites link a heading by.
    fn inline(&self, element: ElementRef) -> String {
        let mut writer = Writer { left_out: self.left_out, text: String::new() };
        writer.children(element);
        one_line(writer.text.trim_end().trim_end_matches(['¶', '\u{200b}']))
    }

    /// In HTML, any run of white space is one space.
    fn words(&mut self, text: &str) {
        for c in text.chars() {
            if !c.is_whitespace() {
                self.text.push(c);
            } else if !self.text.ends_with([' ', '\n']) {
                self.text.push(' ');
            }
        }
    }

    fn block(&mut self, text: &str) {
        self.end_with("\n\n");
        self.text += text;
        self.end_with("\n\n");
    }

    fn end_with(&mut self, gap: &str) {
        if !self.text.ends_with(gap) {
            self.text.truncate(self.text.trim_end().len());
            self.text += gap;
        }
    }
}
