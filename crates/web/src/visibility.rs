//! Decides which elements of a web page count as its text. Site navigation, hidden text and
//! struck-out text do not.

use std::collections::HashSet;

use scraper::{ElementRef, Html, Selector};

const NEVER_TEXT: &str = "head, script, style, noscript, template, svg, iframe, select, nav, \
    annotation, del, s, strike, [role=navigation], [role=banner], [role=contentinfo], \
    :is(footer, header:not(:has(h1))):not(:is(main, [role=main], article, section, blockquote) *)";
const HIDDEN: &str = "[hidden], [aria-hidden=true], dialog:not([open])";
/// Hidden only until the reader clicks, as the answer under a question is.
const FOLDED: &str = "[hidden=until-found], [role=tabpanel], button + *, \
    :is(h2, h3, h4, h5, dt):has(button) + *";
const WHITE: [&str; 5] = ["white", "#fff", "#ffffff", "rgb(255,255,255)", "transparent"];
/// The elements, and then the words of CSS, that may put a colour behind or around some text.
const MAY_COLOUR: &str = "script, link[rel~=stylesheet i], meta[name=color-scheme], [bgcolor], \
    [background], img, svg, video, canvas, iframe, object, embed, mark, button";
const MAY_COLOUR_CSS: &str = "background @import color-scheme shadow stroke fill filter blend";

pub(crate) fn selector(css: &str) -> Selector {
    Selector::parse(css).expect("the selectors here are valid")
}

pub(crate) struct Visibility<'a> {
    never_text: Selector,
    hidden: Selector,
    folded: Selector,
    /// The ids of the elements that a button opens.
    opened: HashSet<&'a str>,
    /// The rules of the page's own `<style>` elements.
    rules: Vec<Rule>,
    is_all_white: bool,
}

struct Rule {
    selector: Selector,
    declarations: String,
    /// Inside `@media` or the like, so that it may not apply.
    is_conditional: bool,
}

impl<'a> Visibility<'a> {
    pub(crate) fn of(page: &'a Html) -> Self {
        let (buttons, styles) = (selector("[aria-controls]"), selector("style:not([media=print])"));
        let opened = page.select(&buttons).filter_map(|button| button.attr("aria-controls"));
        Self {
            never_text: selector(NEVER_TEXT),
            hidden: selector(HIDDEN),
            folded: selector(FOLDED),
            opened: opened.flat_map(str::split_whitespace).collect(),
            rules: page.select(&styles).flat_map(rules).collect(),
            is_all_white: is_all_white(page),
        }
    }

    pub(crate) fn shows(&self, element: ElementRef) -> bool {
        let is_hidden = self.hidden.matches(&element)
            || self.has_style(element, "display:", "none")
            || self.has_style(element, "visibility:", "hidden");
        let opens = || {
            self.folded.matches(&element)
                || element.attr("id").is_some_and(|id| self.opened.contains(id))
        };
        (!is_hidden || opens())
            && !self.never_text.matches(&element)
            && !self.has_style(element, "text-decoration", "line-through")
    }

    pub(crate) fn shows_with_parents(&self, element: ElementRef) -> bool {
        let mut parents = element.ancestors().filter_map(ElementRef::wrap);
        self.shows(element) && parents.all(|parent| self.shows(parent))
    }

    /// Whether the element's own `style` makes its own text tiny, or white on white. Its children
    /// are not judged: they often set their size or colour again, in a sheet that is not read.
    pub(crate) fn is_faint(&self, element: ElementRef) -> bool {
        let style = squeezed(element.attr("style").unwrap_or_default());
        let value_of = |property| style.rsplit(';').find_map(|it| it.strip_prefix(property));
        let is_resized = value_of("font:").or(value_of("transform:")).is_some();
        (value_of("font-size:").is_some_and(is_tiny) && !is_resized)
            || (self.is_all_white && value_of("color:").is_some_and(|it| WHITE.contains(&it)))
    }

    /// Whether the element's own style gives `property` this `value`. Failing that, whether one
    /// rule does and none says otherwise: in doubt, text is kept.
    pub(crate) fn has_style(&self, element: ElementRef, property: &str, value: &str) -> bool {
        let says = |declarations: &str| {
            let last = declarations.rsplit(';').find(|it| it.starts_with(property))?;
            Some(last.contains(value))
        };
        if let Some(own) = element.attr("style").and_then(|style| says(&squeezed(style))) {
            return own;
        }
        let rules = self.rules.iter().filter(|rule| rule.selector.matches(&element));
        let said: Vec<_> =
            rules.map(|rule| (says(&rule.declarations), rule.is_conditional)).collect();
        said.contains(&(Some(true), false)) && said.iter().all(|(says, _)| *says != Some(false))
    }
}

fn is_tiny(size: &str) -> bool {
    let number = size.trim_end_matches(|c: char| !c.is_ascii_digit());
    let largest = if matches!(&size[number.len()..], "px" | "pt") { 1.0 } else { 0.0 };
    number.parse().is_ok_and(|number: f32| (0.0..=largest).contains(&number))
}

/// Whether all of the page's text is known to be on white.
fn is_all_white(page: &Html) -> bool {
    let is_plain = |declaration: &str| {
        declaration.split_once(':').is_some_and(|(_, value)| WHITE.contains(&value))
            || !MAY_COLOUR_CSS.split(' ').any(|word| declaration.contains(word))
    };
    let has_plain_css = |element: ElementRef| {
        let css = element.attr("style").map_or_else(|| element.text().collect(), str::to_owned);
        squeezed(&css).split([';', '{', '}']).all(is_plain)
    };
    page.select(&selector(MAY_COLOUR)).next().is_none()
        && page.select(&selector("style, [style]")).all(has_plain_css)
}

fn rules(style: ElementRef) -> Vec<Rule> {
    let css: String = style.text().collect();
    let has_condition = style.attr("media").is_some_and(|media| media.contains('('));
    let without_comments =
        css.split("/*").map(|part| part.split_once("*/").map_or(part, |it| it.1));
    let css = without_comments.collect::<String>().replace("<!--", "");
    let (mut rules, mut depth) = (Vec::new(), 0_usize);
    for block in css.split('}') {
        depth += block.matches('{').count();
        if let Some((before, declarations)) = block.rsplit_once('{')
            && ["display", "visibility", "line-through", "super"]
                .iter()
                .any(|it| declarations.contains(it))
            && let Some(Ok(selector)) = before.rsplit(['{', ';']).next().map(Selector::parse)
        {
            let declarations = squeezed(declarations);
            rules.push(Rule { selector, declarations, is_conditional: has_condition || depth > 1 });
        }
        depth = depth.saturating_sub(1);
    }
    rules
}

fn squeezed(declarations: &str) -> String {
    declarations.to_lowercase().split_whitespace().collect()
}
