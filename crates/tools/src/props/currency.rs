//! The currency that a sign, a word or a code stands for.

pub(crate) const RUPEES: &str = "rupees";

/// The name that is printed, how else it is written, and the codes that it may stand for.
const SIGNS: &[(&str, &str, &str)] = &[
    (RUPEES, "rs rupee", "INR LKR MUR NPR PKR"),
    (RUPEES, "₹ inr", "INR"),
    ("$", "dollar dollars", "USD ARS AUD BRL CAD CLP COP FJD HKD JMD MXN NZD SGD TWD UYU"),
    ("€", "euro euros", "EUR"),
    ("£", "pound pounds", "GBP EGP"),
    ("¥", "", "JPY CNY"),
    ("kr", "", "DKK ISK NOK SEK"),
    ("pesos", "peso", "ARS CLP COP DOP MXN PHP UYU"),
    ("AUD", "a$ au$", "AUD"),
    ("BRL", "r$", "BRL"),
    ("CAD", "c$ ca$", "CAD"),
    ("CHF", "fr sfr", "CHF"),
    ("CNY", "yuan rmb cn¥", "CNY"),
    ("CZK", "kč", "CZK"),
    ("HKD", "hk$", "HKD"),
    ("HUF", "ft", "HUF"),
    ("IDR", "rp", "IDR"),
    ("JPY", "yen 円 jp¥", "JPY"),
    ("MXN", "mx$", "MXN"),
    ("MYR", "rm", "MYR"),
    ("NZD", "nz$", "NZD"),
    ("PLN", "zł", "PLN"),
    ("SGD", "s$", "SGD"),
    ("TWD", "nt$", "TWD"),
    ("USD", "us$", "USD"),
    ("ZAR", "r rand", "ZAR"),
    ("₦", "", "NGN"),
    ("₩", "won 원", "KRW"),
    ("₪", "", "ILS"),
    ("₫", "đ", "VND"),
    ("₱", "", "PHP"),
    ("₴", "грн", "UAH"),
    ("₺", "tl", "TRY"),
    ("₽", "руб", "RUB"),
    ("฿", "baht", "THB"),
];

/// ISO 4217. Accepting any three letters would make `120 max` a price.
const CODES: &str = "AED AFN ALL AMD ANG AOA ARS AUD AWG AZN BAM BBD BDT BGN BHD BIF BMD BND BOB \
    BRL BSD BTN BWP BYN BZD CAD CDF CHF CLP CNY COP CRC CUP CVE CZK DJF DKK DOP DZD EGP ERN ETB \
    EUR FJD FKP GBP GEL GHS GIP GMD GNF GTQ GYD HKD HNL HTG HUF IDR ILS IQD IRR ISK JMD JOD JPY \
    KES KGS KHR KMF KPW KRW KWD KYD KZT LAK LBP LKR LRD LSL LYD MAD MDL MGA MKD MMK MNT MOP MRU \
    MUR MVR MWK MXN MYR MZN NAD NGN NIO NOK NPR NZD OMR PAB PEN PGK PHP PKR PLN PYG QAR RON RSD \
    RUB RWF SAR SBD SCR SDG SEK SGD SHP SLE SOS SRD SSP STN SVC SYP SZL THB TJS TMT TND TOP TRY \
    TTD TWD TZS UAH UGX USD UYU UZS VES VND VUV WST XAF XCD XCG XOF XPF YER ZAR ZMW ZWG";

#[derive(Debug, Clone, Copy)]
pub(crate) struct Currency {
    pub name: &'static str,
    codes: &'static str,
}

impl Currency {
    pub fn named(mark: &str) -> Option<Self> {
        let mark = mark.trim_end_matches('.').to_lowercase();
        let sign = SIGNS.iter().find(|(name, others, _)| {
            *name == mark || others.split_whitespace().any(|other| other == mark)
        });
        let code = CODES.split(' ').find(|code| code.eq_ignore_ascii_case(&mark));
        let sign = sign.map(|&(name, _, codes)| Self { name, codes });
        sign.or(code.map(|code| Self { name: code, codes: code }))
    }

    /// The more specific of two names for one currency: `$` and `CAD` give `CAD`.
    pub fn and(self, other: Self) -> Result<Self, String> {
        let is_within = |a: Self, b: Self| a.codes.split(' ').all(|code| b.codes.contains(code));
        match (is_within(self, other), is_within(other, self)) {
            (true, _) => Ok(self),
            (_, true) => Ok(other),
            _ => Err(format!(
                "there are two currencies, {} and {}. Give every price in one.",
                self.name, other.name
            )),
        }
    }
}
