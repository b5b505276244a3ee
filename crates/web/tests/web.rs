//! The HTML reader, and the tool against servers of the test's own on loopback.

use std::time::Duration;

use agent_web::{Web, fetch_page, read_html};
use serde_json::json;
use testkit::{Reply, Server, expect_contains};

#[test]
fn a_page_is_read_as_it_is_seen() {
    for (html, text) in [
        ("<del>90</del><ins>70</ins>", "70"),
        ("<s>90</s> <span style='TEXT-DECORATION: line-through'>80</span>70", "70"),
        ("<style>/* a */ .c1{text-decoration:line-through}</style><b class=c1>90</b>70", "70"),
        (
            "<style>.c2{vertical-align:super}</style>10<span class=c2>2</span> 11<sub>2</sub>",
            "10^2 11_2",
        ),
        ("A<p hidden>B</p><p style='display: none'>C</p><template>D</template>", "A"),
        (
            "<style>.tab{display:none} .on{display:block}</style><p class=tab>A<p class='tab on'>B",
            "B",
        ),
        ("<style>@media print { p {display:none} } i {display:none}</style><p>A<i>B</i>", "A"),
        ("<style media='(max-width: 9em)'>p {display:none}</style><p>A", "A"),
        ("<ol start=7><li>A<li value=9><p>B</p><li>C</ol>", "7. A\n9. B\n\n10. C"),
        ("<ol type=a><li>A<ol type=I start=4><li>B</ol><li>C</ol>", "a. A\n\nIV. B\n\nb. C"),
        ("<ol reversed><li>A<li>B</ol>", "2. A\n1. B"),
        ("<div>Text</div><aside><article>Side</article></aside>", "Text\n\nSide"),
        (
            "<article><header>By Ada</header>Text</article><footer>Imprint</footer>",
            "By Ada\n\nText",
        ),
        ("<button>Why?</button><div hidden>So.</div>", "Why?\n\nSo."),
        ("<p><button aria-controls=a>Why?</button></p><div id=a hidden>So.</div>", "Why?\n\nSo."),
        ("<math><mfrac><mn>1</mn><mn>2</mn></mfrac></math>", "(1)/(2)"),
        ("<pre>  a\n\n  <i hidden>b</i>c</pre>", "```\n  a\n\n  c\n```"),
        ("<table><tr><th>A<td>B<tr hidden><td>C<td>D</table>", "| A | B |\n|-|-|"),
    ] {
        assert_eq!(read_html(html.as_bytes()).unwrap().text, text, "{html}");
    }
}

#[test]
fn tiny_text_is_left_out() {
    for (style, text) in [
        ("font-size: 0", "A C"),
        ("FONT-SIZE: 0.0em !important", "A C"),
        ("font-size: 1px", "A C"),
        ("font-size: .5pt", "A C"),
        ("font-size: 1em", "A BC"),
        ("font-size: 10px", "A BC"),
        ("font-size: calc(0px + 1em)", "A BC"),
        ("font-size: 0; font-size: 9px", "A BC"),
        ("font-size: 0; font: 9px serif", "A BC"),
        ("font-size: 1px; transform: scale(12)", "A BC"),
    ] {
        let html = format!("A<span style='{style}'> B</span>C");
        assert_eq!(read_html(html.as_bytes()).unwrap().text, text, "{html}");
    }
    // A common way to close the gaps between boxes, whose own size is set in a style sheet.
    let boxes = b"<div style='font-size:0'><a>A</a> <a>B</a></div>";
    assert_eq!(read_html(boxes).unwrap().text, "A B");
}

#[test]
fn white_text_is_left_out_only_where_the_page_is_known_to_be_white() {
    for (before, text) in [
        ("", "A"),
        ("<style>body { background: #FFF; margin: 0 }</style>", "A"),
        ("<style>p { background: navy }</style>", "AB"),
        ("<style>p { text-shadow: 0 0 2px black }</style>", "AB"),
        ("<div style='background-image: url(night.png)'>", "AB"),
        ("<body bgcolor=black>", "AB"),
        ("<link rel=stylesheet href=a.css>", "AB"),
        ("<script src=theme.js></script>", "AB"),
        ("<img src=night.png>", "AB"),
    ] {
        let html = format!("{before}<p>A<span style='color: rgb(255, 255, 255)'>B</span>");
        assert_eq!(read_html(html.as_bytes()).unwrap().text, text, "{html}");
    }
}

#[test]
fn a_page_is_in_the_encoding_that_it_declares() {
    let utf16 = "\u{feff}café €".encode_utf16().flat_map(u16::to_le_bytes).collect::<Vec<_>>();
    for html in [
        &b"<meta charset=windows-1252>caf\xe9 \x80"[..],
        b"<meta http-equiv=Content-Type content='text/html; charset=ISO-8859-1'>caf\xe9 \x80",
        "<meta charset=windows-1252>café €".as_bytes(),
        &utf16,
    ] {
        assert_eq!(read_html(html).unwrap().text, "café €");
    }
    expect_contains("the error", "not UTF-8", &read_html(b"caf\xe9").unwrap_err());
}

fn loopback() -> Web {
    Web::default().allowing("127.0.0.1")
}

fn redirect(to: &str) -> Reply {
    Reply::status(302, "").header("location", to)
}

#[tokio::test]
async fn a_long_page_is_read_in_parts_under_the_address_that_it_came_from() {
    let page =
        format!("<title>Wax</title><nav>Menu</nav>{}<p>The end.", "<p>Some wax.".repeat(1_500));
    let server = Server::answering(move |request| match &*request.path {
        "/" => redirect("/wax"),
        _ => Reply::status(200, &page).header("content-type", "text/html; charset=utf-8"),
    });
    let tool = fetch_page(loopback());
    let unapproved = tool.call(&json!({"url": server.url()}).to_string()).await;
    assert!(unapproved.is_err() && server.requests().is_empty(), "{unapproved:?}");
    let tool = tool.into_read_only();
    let read =
        async |part| tool.call(&json!({"url": server.url(), "part": part}).to_string()).await;
    let first = read(1).await.unwrap();
    assert!(first.starts_with(&format!("[Wax] {}/wax\nSome wax.", server.url())), "{first}");
    assert!(first.ends_with("\"part\": 2.)") && read(2).await.unwrap().ends_with("The end."));
}

#[tokio::test]
async fn this_machine_is_refused_by_number_by_name_and_after_a_redirect() {
    let secret = Server::start([Reply::status(200, "Secret")]);
    let by_name = secret.url().replace("127.0.0.1", "localhost");
    let (to_name, to_number) =
        (Server::start([redirect(&by_name)]), Server::start([redirect(secret.url())]));
    for (web, url) in [
        (Web::default(), secret.url()),
        (Web::default(), &by_name),
        (loopback(), to_name.url()),
        (Web::default().allowing("localhost"), &to_number.url().replace("127.0.0.1", "localhost")),
    ] {
        expect_contains(url, "not on the public internet", &web.fetch(url).await.unwrap_err());
    }
    assert_eq!([&secret, &to_name, &to_number].map(|server| server.requests().len()), [0, 1, 1]);
    assert_eq!(loopback().fetch(secret.url()).await.unwrap().body, "Secret");
}

#[tokio::test]
async fn what_cannot_be_read_is_named() {
    for (reply, cause) in [
        (Reply::Endless, "over 5000000 bytes"),
        (redirect("/"), "keeps redirecting"),
        (Reply::status(404, "Sorry"), "404"),
        (Reply::status(200, "%PDF").header("content-type", "application/pdf"), "application/pdf"),
        (Reply::status(200, "<script>draw()</script>"), "JavaScript"),
    ] {
        let server = Server::start([reply]);
        expect_contains("the error", cause, &loopback().fetch(server.url()).await.unwrap_err());
    }
    let (web, silent) =
        (loopback().with_time_limit(Duration::from_millis(1)), Server::start([Reply::Silence]));
    expect_contains("the error", "too long", &web.fetch(silent.url()).await.unwrap_err());
}
