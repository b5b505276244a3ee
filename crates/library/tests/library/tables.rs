//! Which labels the values of a CSV or a sheet get.

use std::io::{Cursor, Write};

use crate::{
    files::index,
    samples::{ooxml, relationships, zip, zip_of},
};

fn xlsx(csv: &str, merged: &[&str]) -> Vec<u8> {
    let rows = csv.lines().map(|row| {
        let cells = row.split(',').map(|it| format!("<c t='inlineStr'><is><t>{it}</t></is></c>"));
        format!("<row>{}</row>", cells.collect::<String>())
    });
    let merged: String = merged.iter().map(|it| format!("<mergeCell ref='{it}'/>")).collect();
    let sheet = format!(
        "<sheetData>{}</sheetData><mergeCells>{merged}</mergeCells>",
        rows.collect::<String>()
    );
    zip(&[
        ("xl/workbook.xml", &ooxml("workbook", "<sheets><sheet name='A' r:id='a.xml'/></sheets>")),
        ("xl/_rels/workbook.xml.rels", &relationships("worksheet", &["a.xml"])),
        ("xl/a.xml", &ooxml("worksheet", &sheet)),
    ])
}

async fn text(name: &str, content: impl AsRef<[u8]>) -> String {
    let (report, passages) = index(name, content).await;
    assert_eq!(report.failed, [""; 0]);
    passages.concat().replacen("a: ", "", 1).replace('\n', " / ")
}

/// Rows are written with ` / ` between them. Each case is read as a sheet and as three CSVs.
async fn expect(cases: &[(&str, &str)]) {
    let mut wrong = Vec::new();
    for (rows, expected) in cases {
        let rows: Vec<_> = rows.split('/').map(str::trim).collect();
        let padded =
            rows.iter().map(|row| format!("{row}{}\n", ",".repeat(7 - row.matches(',').count())));
        for (name, content) in [
            ("a.csv", rows.join("\n").into()),
            ("a.csv", rows.join("\r\n").into()),
            ("a.csv", padded.collect::<String>().into()),
            ("a.xlsx", xlsx(&rows.join("\n"), &[])),
        ] {
            let read = text(name, content).await;
            wrong.extend((read != *expected).then(|| format!("{name} {rows:?}: {read}")));
        }
    }
    assert!(wrong.is_empty(), "{}", wrong.join("\n"));
}

#[tokio::test]
async fn a_second_table_has_its_own_labels() {
    expect(&[
        ("Fruit,Kg / Fig,2 / / Animal,Legs / Ant,6", "Fruit: Fig; Kg: 2 / Animal: Ant; Legs: 6"),
        (
            "Fruit,Kg / Fig,2 / / Zoo / Animal,Legs / Ant,6",
            "Fruit: Fig; Kg: 2 / Zoo / Animal: Ant; Legs: 6",
        ),
        (
            "Fruit,Kg / Fig,2 / / Zoo / / Animal,Legs / Ant,6",
            "Fruit: Fig; Kg: 2 / Zoo / Animal: Ant; Legs: 6",
        ),
        (
            "Item,Price / Fig,2 / / A,B,C,D / 1,2,3,4",
            "Item: Fig; Price: 2 / A: 1; B: 2; C: 3; D: 4",
        ),
        ("A,B,C / 1,2,3 / / Name,Town / Ada,Rome", "A: 1; B: 2; C: 3 / Name: Ada; Town: Rome"),
        ("Name,Town / Ada,Rome / / Fruit,Kg / Fig,2", "Name: Ada; Town: Rome / Fruit: Fig; Kg: 2"),
        ("Fig,2 / Nut,3 / / Animal,Legs / Ant,6", "Fig; 2 / Nut; 3 / Animal: Ant; Legs: 6"),
        (
            "Fruit,Kg / Fig,2 / / ,2025, / Shop,Q1,Q2 / Rome,1,2",
            "Fruit: Fig; Kg: 2 / Shop: Rome; 2025 Q1: 1; 2025 Q2: 2",
        ),
        // With no empty row between them.
        (
            "Fruit,Kg / Fig,2 / Employee,Salary / Ada,9",
            "Fruit: Fig; Kg: 2 / Employee: Ada; Salary: 9",
        ),
        (
            "Fruit,Kg / Fig,2 / Legs,Animal / 6,Ant / 4,Cow",
            "Fruit: Fig; Kg: 2 / Legs: 6; Animal: Ant / Legs: 4; Animal: Cow",
        ),
    ])
    .await;
}

#[tokio::test]
async fn rows_that_may_be_another_table_get_no_labels() {
    expect(&[
        (
            "Name,Town / Ada,Rome / / Colour,Mood / Red,Cross",
            "Name: Ada; Town: Rome / Colour; Mood / Red; Cross",
        ),
        (
            "Fruit,Kg / Fig,2 / / Checked by,Ada / / Nut,3",
            "Fruit: Fig; Kg: 2 / Checked by; Ada / Nut; 3",
        ),
        (
            "Fruit,Kg,Cost / Fig,2,3 / / Tax,5 / Fee,1",
            "Fruit: Fig; Kg: 2; Cost: 3 / Tax; 5 / Fee; 1",
        ),
        ("Fruit,Kg / Fig,2 / / Nut,ask Ada / Yam,4", "Fruit: Fig; Kg: 2 / Nut; ask Ada / Yam; 4"),
        ("Fruit,Kg / Fig,2 / / Prices include tax", "Fruit: Fig; Kg: 2 / Prices include tax"),
        (
            "Name,Acme / Orders,12 / / A,B,C,D / 1,2,3,4",
            "Name Acme / Orders 12 / A: 1; B: 2; C: 3; D: 4",
        ),
        // With no empty row between them.
        (
            "name,price / Tea,2 / depot,crates / Leeds,40",
            "name: Tea; price: 2 / depot; crates / Leeds; 40",
        ),
        ("Item,Kg / Fig,2 / Depot,Town / Ash,York", "Item: Fig; Kg: 2 / Depot; Town / Ash; York"),
        (
            "Shop,2023,2024 / Rome,4,5 / Depot,2025,2026 / Ash,6,7 / Elm,8,9",
            "Shop: Rome; 2023: 4; 2024: 5 / Depot; 2025; 2026 / Ash; 6; 7 / Elm; 8; 9",
        ),
        (
            "Item,Kg / Fig,2 / Nut,ask / Yam,ask / Animal,Legs / Ant,6",
            "Item: Fig; Kg: 2 / Item: Nut; Kg: ask / Item: Yam; Kg: ask / Animal; Legs / Ant; 6",
        ),
    ])
    .await;
}

#[tokio::test]
async fn a_gap_or_an_odd_row_does_not_end_a_table() {
    expect(&[
        (
            "Fruit,Kg / Fig,2 / / Nut,3 / Yam,4",
            "Fruit: Fig; Kg: 2 / Fruit: Nut; Kg: 3 / Fruit: Yam; Kg: 4",
        ),
        ("Name,Town / / Ada,Rome / / Bob,Oslo", "Name: Ada; Town: Rome / Name: Bob; Town: Oslo"),
        ("Fruit,Kg / Fig,2 / / Dried / Nut,3", "Fruit: Fig; Kg: 2 / Dried / Fruit: Nut; Kg: 3"),
        (
            "Fruit,Kg / Fig,2 / Nut,sold out / Yam,4",
            "Fruit: Fig; Kg: 2 / Fruit: Nut; Kg: sold out / Fruit: Yam; Kg: 4",
        ),
        (
            "Fruit,Kg / Fig,2 / / Nut,none / Yam,4",
            "Fruit: Fig; Kg: 2 / Fruit: Nut; Kg: none / Fruit: Yam; Kg: 4",
        ),
        ("Fruit,Kg / Fig,2 / Nut,ask", "Fruit: Fig; Kg: 2 / Fruit: Nut; Kg: ask"),
        ("Bin,Kg / A1,2 / B2,ask / C3,4", "Bin: A1; Kg: 2 / Bin: B2; Kg: ask / Bin: C3; Kg: 4"),
        (
            "Fruit,Kg,Cost / Fig,2,3 / Nut,ask,5 / Yam,4,6",
            "Fruit: Fig; Kg: 2; Cost: 3 / Fruit: Nut; Kg: ask; Cost: 5 / Fruit: Yam; Kg: 4; Cost: 6",
        ),
    ])
    .await;
}

#[tokio::test]
async fn a_header_of_several_rows_gives_each_column_one_name() {
    let two_years = "Shop: Rome; 2025 Q1: 1; 2025 Q2: 2; 2026 Q1: 3; 2026 Q2: 4";
    expect(&[
        ("2025, / Q1,Q2 / 1,2", "2025 Q1: 1; 2025 Q2: 2"),
        (",2025,,2026, / Shop,Q1,Q2,Q1,Q2 / Rome,1,2,3,4", two_years),
        ("Shop,2025,,2026, / ,Q1,Q2,Q1,Q2 / Rome,1,2,3,4", two_years),
        ("Shop,2025,2025,2026,2026 / Shop,Q1,Q2,Q1,Q2 / Rome,1,2,3,4", two_years),
        (
            "Sales / Shop,2025,,Total / ,Q1,Q2, / Rome,1,2,3",
            "Sales / Shop: Rome; 2025 Q1: 1; 2025 Q2: 2; Total: 3",
        ),
        (
            ",2025,,, / ,H1,,H2, / Shop,Q1,Q2,Q3,Q4 / Rome,1,2,3,4",
            "Shop: Rome; 2025 H1 Q1: 1; 2025 H1 Q2: 2; 2025 H2 Q3: 3; 2025 H2 Q4: 4",
        ),
        ("Fruit,Weight,Length / ,kg,cm / Fig,1,2", "Fruit: Fig; Weight kg: 1; Length cm: 2"),
        (
            "Who,Home,,Work, / ,Town,Road,Town,Road / Ada,a,b,c,d",
            "Who: Ada; Home Town: a; Home Road: b; Work Town: c; Work Road: d",
        ),
        ("Year:,2025, / Shop,Q1,Q2 / Rome,1,2", "Year: 2025 / Shop: Rome; Q1: 1; Q2: 2"),
        ("Name,Mon,Tue / Ada,off, / Bob,8,8", "Name: Ada; Mon: off / Name: Bob; Mon: 8; Tue: 8"),
    ])
    .await;
}

#[tokio::test]
async fn a_merged_cell_holds_for_all_that_it_covers_and_no_further() {
    let rows = "Sales\nShop,2025,,\n,Q1,Q2,Staff\nRome,1,2,3\n,4,5,6";
    let read = text("a.xlsx", xlsx(rows, &["A1:D1", "A2:A3", "B2:C2", "A4:A5"])).await;
    let row = |a, b, c| format!("Shop: Rome; 2025 Q1: {a}; 2025 Q2: {b}; Staff: {c}");
    assert_eq!(read, format!("Sales / {} / {}", row(1, 2, 3), row(4, 5, 6)));
}

#[tokio::test]
async fn a_number_has_no_rounding_error_and_keeps_the_digits_that_were_meant() {
    expect(&[
        ("4.4000000000000004,-0.30000000000000004,4.3999999999999995%", "4.4; -0.3; 4.4%"),
        (
            "3.141592653589793,12345678901234567,4.40,1.10",
            "3.141592653589793; 12345678901234567; 4.40; 1.10",
        ),
    ])
    .await;
}

#[tokio::test]
async fn struck_text_is_left_out_of_an_xls_file() {
    let record = |kind: u16, body: &[u8]| {
        [&kind.to_le_bytes()[..], &(body.len() as u16).to_le_bytes(), body].concat()
    };
    let font = |flags| record(0x31, &[&[200, 0, flags][..], &[0; 17]].concat());
    let format = |font| record(0xe0, &[&[font][..], &[0; 19]].concat());
    let cell =
        |column, format, string| record(0xfd, &[0, 0, column, 0, format, 0, string, 0, 0, 0]);
    let number = |column, format, value: f64| {
        record(0x203, &[&[0, 0, column, 0, format, 0][..], &value.to_le_bytes()].concat())
    };
    let globals = [
        record(0x809, &[0, 6, 5, 0]),
        [0, 0, 0, 0, 8].map(font).concat(),
        [0, 5].map(format).concat(),
        record(0x85, &[0, 2, 0, 0, 0, 0, 1, 0, b'A']),
        // The last string goes on in the next record, with two bytes to a letter.
        record(
            0xfc,
            b"\x03\0\0\0\x03\0\0\0\x03\0\0Old\x05\0\x08\x01\x0090 70\x03\0\0\0\x07\0\x08\x01\0Tea ",
        ),
        record(0x3c, b"\x01J\0a\0m\0\x04\0\x05\0"),
        record(0x0a, &[]),
    ]
    .concat();
    let sheet = [
        record(0x809, &[0, 6, 16, 0]),
        cell(0, 1, 0),
        cell(1, 1, 1),
        cell(2, 0, 2),
        number(3, 1, 8.0),
        number(4, 0, 9.0),
        record(0x0a, &[]),
    ];
    // An unknown record fills the space up to byte 512, where the sheet is said to start.
    let filler = record(0xfff, &vec![0; 508 - globals.len()]);
    let book = [globals, filler, sheet.concat()].concat();
    let mut file = cfb::CompoundFile::create(Cursor::new(Vec::new())).unwrap();
    file.create_stream("Workbook").unwrap().write_all(&book).unwrap();
    assert_eq!(text("a.xls", file.into_inner().into_inner()).await, "70; Tea; 9");
}

#[tokio::test]
async fn a_struck_cell_is_left_out_of_an_xlsb_file() {
    let record = |kind: &[u8], body: &[u8]| [kind, &[body.len() as u8], body].concat();
    let font = |flags| record(&[43], &[&[200, 0, flags][..], &[0; 22]].concat());
    let format = |font| record(&[47], &[&[0, 0, 0, 0, font][..], &[0; 11]].concat());
    let styles = [font(0), font(8), record(&[0xe9, 4], &[]), format(0), format(1)].concat();
    let book = record(&[0x9c, 1], b"\0\0\0\0\x01\0\0\0\x01\0\0\0a\0\x01\0\0\0A\0");
    let cell = |at, value: f64| {
        record(&[5], &[&[at, 0, 0, 0, at, 0, 0, 0][..], &value.to_le_bytes()].concat())
    };
    let sheet = [record(&[0], &[0; 17]), cell(0, 70.0), cell(1, 90.0)].concat();
    let links = relationships("worksheet", &["a"]).into_bytes();
    let file = zip_of(&[
        ("xl/workbook.bin", book),
        ("xl/_rels/workbook.bin.rels", links),
        ("xl/a", sheet),
        ("xl/styles.bin", styles),
    ]);
    assert_eq!(text("a.xlsb", file).await, "70");
}
