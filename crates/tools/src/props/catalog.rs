//! The travel catalog: entries read from a CSV.

use std::{fmt, path::Path};

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{currency::Currency, price, table};
use crate::{
    FileError, Price,
    arguments::choose,
    read_text,
    text::{name_key, one_line},
};

/// Things to buy on a trip, from a CSV with the columns `city,kind,name,price,unit`.
///
/// All its prices are in one currency: the one written beside them or in a `currency` column. If
/// none is written, none is shown.
///
/// ```
/// use agent_tools::{Catalog, Kind};
///
/// let catalog = Catalog::parse("city,kind,name,price,unit\nGoa,hotel,Palm Hut,₹1800,night")?;
/// let hotel = catalog.find("goa", Kind::Hotel).next().unwrap();
/// assert_eq!(hotel.to_string(), "Palm Hut: 1,800 rupees a night");
/// # Ok::<(), agent_tools::FileError>(())
/// ```
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Catalog(Vec<Entry>);

/// One thing to buy.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub struct Entry {
    /// Where it is.
    pub city: String,
    /// What it is.
    pub kind: Kind,
    /// What it is called.
    pub name: String,
    /// What one costs.
    pub price: Price,
    /// `night` or `day`, if the price is for each of those.
    pub unit: Option<&'static str>,
}

/// What an entry is.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Kind {
    /// A way to get there.
    Flight,
    /// A place to stay.
    Hotel,
    /// Something to see.
    Sight,
    /// Meals.
    Food,
}

impl Catalog {
    /// Reads a CSV file of up to 16 MiB.
    pub fn load(path: impl AsRef<Path>) -> Result<Self, FileError> {
        let path = path.as_ref();
        Self::read(&path.to_string_lossy(), &read_text(path, table::MAX_BYTES)?)
    }

    /// Reads CSV text.
    pub fn parse(csv: &str) -> Result<Self, FileError> {
        Self::read("the catalog", csv)
    }

    fn read(file: &str, csv: &str) -> Result<Self, FileError> {
        let columns = ["city", "kind", "name", "price", "unit", "currency"];
        let mut prices = Prices::default();
        let mut entries =
            table::read(file, csv, columns, &["currency"], |row| read_entry(row, &mut prices))?;
        let currency = prices.currency.map(|currency| currency.name);
        entries.iter_mut().for_each(|entry| entry.price.currency = currency);
        Ok(Self(entries))
    }

    /// What its prices are in, to put in a sentence: `rupees`, `$` or `CHF`, for example.
    pub fn currency(&self) -> &'static str {
        self.price(0).currency.unwrap_or("the catalog's unnamed currency")
    }

    /// An amount in its currency, such as a total, from hundredths.
    pub fn price(&self, hundredths: u64) -> Price {
        Price { hundredths, currency: self.0.first().and_then(|entry| entry.price.currency) }
    }

    /// Every entry, in stored order.
    pub fn entries(&self) -> &[Entry] {
        &self.0
    }

    /// A city's entries of one kind, in stored order. Letter case and outer spaces do not matter.
    pub fn find(&self, city: &str, kind: Kind) -> impl Iterator<Item = &Entry> {
        let key = name_key(city);
        self.0.iter().filter(move |entry| entry.kind == kind && name_key(&entry.city) == key)
    }

    /// The entries with this name, which is compared as a city is.
    pub fn named(&self, name: &str) -> impl Iterator<Item = &Entry> {
        let key = name_key(name);
        self.0.iter().filter(move |entry| name_key(&entry.name) == key)
    }
}

/// What the rows so far have said about their currency.
#[derive(Default)]
struct Prices {
    currency: Option<Currency>,
    some_are_unmarked: bool,
}

impl Prices {
    fn read(&mut self, price: &str, currency: &str) -> Result<Price, String> {
        let (hundredths, mut marks) = price::read(price)?;
        if !currency.is_empty() {
            marks.push(Currency::named(currency).ok_or_else(|| {
                format!("the currency {currency:?} is unknown. Write its code, such as USD.")
            })?);
        }
        self.some_are_unmarked |= marks.is_empty() && hundredths > 0;
        for mark in marks {
            self.currency = Some(self.currency.unwrap_or(mark).and(mark)?);
        }
        // One `$52` among unmarked prices must not turn them all into dollars.
        match self.currency {
            Some(Currency { name, .. }) if self.some_are_unmarked => Err(format!(
                "the price {price:?} may make two currencies: some prices are in {name}, and \
                     some name none. Write the same sign or code beside every price."
            )),
            _ => Ok(Price::from_paise(hundredths)),
        }
    }
}

fn read_entry(row: [&str; 6], prices: &mut Prices) -> Result<Entry, String> {
    let [city, kind, name, price, unit, currency] = row;
    let kinds = [Kind::Flight, Kind::Hotel, Kind::Sight, Kind::Food];
    let Some(kind) =
        kinds.into_iter().find(|known| choose(kind, [known.name()].into_iter()).is_some())
    else {
        return Err(format!("the kind {kind:?} is unknown. Write flight, hotel, sight or food."));
    };
    let known_unit = choose(unit, ["night", "day"].into_iter());
    if known_unit.is_none() && !unit.is_empty() {
        return Err(format!(
            "the unit {unit:?} is unknown. \
             Write night, day or nothing, and quote a name or price that holds a comma."
        ));
    }
    Ok(Entry {
        city: table::required("city", city)?,
        kind,
        // One entry is one line of the tool's answer, so a line break in a cell must go.
        name: table::required("name", &one_line(name))?,
        price: prices.read(price, currency)?,
        unit: known_unit,
    })
}

impl Kind {
    fn name(self) -> &'static str {
        match self {
            Self::Flight => "flight",
            Self::Hotel => "hotel",
            Self::Sight => "sight",
            Self::Food => "food",
        }
    }
}

impl fmt::Display for Kind {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.name())
    }
}

/// The line that the model reads.
impl fmt::Display for Entry {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { name, price, .. } = self;
        match self.unit {
            _ if price.hundredths() == 0 => write!(f, "{name}: free"),
            Some(unit) => write!(f, "{name}: {price} a {unit}"),
            None => write!(f, "{name}: {price}"),
        }
    }
}
