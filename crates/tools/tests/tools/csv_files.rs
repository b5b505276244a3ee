//! A CSV as people save it gives the same catalog as a clean one, or names the line at fault.

use agent_tools::{Catalog, Notes, Price, search_travel};
use testkit::{expect_contains, proptest::prelude::*, tempfile};

const HEADER: &str = "city,kind,name,price,unit";
const CLEAN: &str =
    "city,kind,name,price,unit\nParis,hotel,\"Inn, Café\",5200,night\nParis,sight,Walk,0,\n";

fn load(bytes: &[u8]) -> Result<Catalog, String> {
    let file = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&file, bytes).unwrap();
    Catalog::load(&file).map_err(|error| error.to_string())
}

#[test]
fn the_ways_of_saving_a_file_do_not_matter() {
    let utf16 = format!("\u{feff}{CLEAN}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    let texts = [
        format!("\u{feff}{CLEAN}").replace('\n', "\r\n"),
        CLEAN.replace('\n', "\r"),
        format!("My trips, 2026\n,,,,\n\n{CLEAN},,,,\n\n"),
        "sep=;\nCity;KIND; Name ;Price;Unit\nParis;Hotels;Inn, Café;5.200,00;Night\nParis;sight;Walk;free".into(),
        "id\tunit\tprice\tname\tkind\tcity\n1\tnight\t5,200\tInn, Café\thotel\tParis\n2\t\t0\tWalk\tsight\tParis".into(),
        "city, kind, name, price, unit\nParis, hotel,\"Inn, Café\", 5200, night\nParis, sight, Walk, 0,".into(),
    ];
    for bytes in texts.map(String::into_bytes).into_iter().chain([utf16]) {
        assert_eq!(
            load(&bytes),
            Ok(Catalog::parse(CLEAN).unwrap()),
            "{}",
            String::from_utf8_lossy(&bytes)
        );
    }
}

#[test]
fn what_is_wrong_or_ambiguous_is_named_with_its_line() {
    for (rows, message) in [
        ("\r\n\r\nParis,hotel,Inn,5.200,night", "line 4: the price \"5.200\""),
        ("Paris,hotel,Inn,,night", "line 2: the price \"\""),
        ("Paris,hotel,Inn,52 max,night", "line 2: the price \"52 max\""),
        ("Paris,hotel,Inn,$.50,night", "line 2: the price \"$.50\""),
        ("Paris,hotel,Inn,-$5,night", "line 2: the price \"-$5\""),
        ("Paris,hotel,Inn,$5k,night", "line 2: the price \"$5k\""),
        ("Paris,hotel,Inn, Old Town,5200,night", "line 2: there are more cells"),
        ("Paris,sight,Tower,3,100,", "line 2: the unit \"100\""),
        ("Paris,museum,Louvre,2000,", "line 2: the kind \"museum\""),
        (",hotel,Inn,5200,night", "line 2: the city is empty"),
        ("Paris,hotel,\"Inn,5200,night\nParis,sight,Walk,0,", "line 2: a quote is opened"),
        ("", "nothing under the header"),
    ] {
        expect_contains(rows, message, &load(format!("{HEADER}\n{rows}").as_bytes()).unwrap_err());
    }
    expect_contains("no header", HEADER, &load(b"Paris,hotel,Inn,5200,night").unwrap_err());
    expect_contains("Latin-1", "line 2 is not UTF-8", &load(b"city\nCaf\xe9").unwrap_err());
    expect_contains(
        "a huge file",
        "over the limit",
        &load(&vec![b'\n'; (16 << 20) + 1]).unwrap_err(),
    );
    let twice = Notes::parse("topic,note,Note\na,b,c").unwrap_err().to_string();
    expect_contains("a column twice", "two columns are named note", &twice);
}

#[test]
fn prices_are_read_as_spreadsheets_show_them() {
    for (text, paise) in [
        ("1,20,000", Some(12_000_000)),
        ("Rs. 5,200/-", Some(520_000)),
        ("5\u{a0}200,5", Some(520_050)),
        ("5200.00 INR", Some(520_000)),
        ("-5", None),
        ("52,00,0", None),
        ("1e3", None),
    ] {
        let read = priced(&[text]).ok().map(|catalog| catalog.entries()[0].price.hundredths());
        assert_eq!(read, paise, "{text}");
    }
}

/// A catalog of sights, each given as `price;currency`.
fn priced(rows: &[&str]) -> Result<Catalog, String> {
    let rows: Vec<_> = rows.iter().map(|row| format!("Rome;sight;Walk;;{row}")).collect();
    let csv = format!("city;kind;name;unit;price;Currency\n{}", rows.join("\n"));
    Catalog::parse(&csv).map_err(|error| error.to_string())
}

#[test]
fn a_catalog_keeps_its_own_currency() {
    for (rows, shown) in [
        (["$1,200", "free"], "$1,200"),
        (["89,50\u{a0}€", "12 EUR"], "€89.50"),
        (["120;usd", "0"], "120 USD"),
        (["$120", "$5;CAD"], "120 CAD"),
        (["US$120", "$5 USD"], "120 USD"),
        (["CHF 1'200.-", "Fr. 5"], "1,200 CHF"),
        (["￥１２００", "¥5"], "¥1,200"),
        (["1 200 kr", "5 kr."], "1,200 kr"),
        (["Rs 120;PKR", "5;PKR"], "120 PKR"),
        (["Rs 120", "₹5;INR"], "120 rupees"),
        (["120", "free"], "120"),
    ] {
        let catalog = priced(&rows).unwrap();
        let price = catalog.entries()[0].price;
        assert_eq!(price.to_string(), shown);
        assert_eq!(catalog.price(price.hundredths()), price);
        let said = format!("in a city, with prices in {}.", catalog.currency());
        expect_contains("the description", &said, search_travel(catalog).description());
    }
}

#[test]
fn two_currencies_in_one_catalog_are_refused() {
    for rows in [
        &["120;USD", "89;EUR"][..],
        &["$120", "89 €"],
        &["free", "€120;USD"],
        &["5200", "$52"],
        &["52;USD", "5200"],
        &["₹5200", "52"],
        &["$1 USD", "$3 CAD"],
    ] {
        let error = priced(rows).unwrap_err();
        assert!(error.contains("line 3") && error.contains("two currencies"), "{error}");
    }
    expect_contains("no currency", "\"gold\" is unknown", &priced(&["5;gold"]).unwrap_err());
}

proptest! {
    #![proptest_config(testkit::seeded(500))]

    #[test]
    fn a_price_reads_back_as_it_prints(paise in any::<u64>(), shift in 0..64) {
        let price = Price::from_paise(paise >> shift);
        prop_assert_eq!(priced(&[&price.to_string()]).unwrap().entries()[0].price, price);
    }

    #[test]
    fn any_rows_give_notes_or_name_the_file(rows in "[a固,;\"\r\n ]{0,30}") {
        match Notes::parse(&format!("topic,note\n{rows}")) {
            Ok(notes) => prop_assert!(notes.topics().all(|topic| notes.find(topic).is_some())),
            Err(error) => prop_assert!(error.to_string().starts_with("the notes")),
        }
    }
}
