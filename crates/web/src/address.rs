//! Keeps a fetch to the public internet.
//!
//! A model chooses the address, and a page that it has read can tell it what to choose. Without
//! this, it could read whatever is behind the firewall, such as a cloud's metadata service.

use std::net::{IpAddr, Ipv4Addr};

use reqwest::{
    Url,
    dns::{Addrs, Name, Resolve, Resolving},
};

#[derive(Debug, Clone, Default)]
pub(crate) struct Guard {
    /// The hosts that are allowed even if their address is not public, as a URL spells them.
    pub(crate) allowed: Vec<String>,
}

impl Guard {
    /// Checks what can be told from the URL alone. A name is checked when it is resolved.
    pub(crate) fn check_url(&self, url: &Url) -> Result<(), String> {
        if !matches!(url.scheme(), "http" | "https") {
            return Err("the address must start with http or https".into());
        }
        let host = url.host_str().unwrap_or_default();
        host.trim_matches(['[', ']']).parse().map_or(Ok(()), |ip| self.check(host, ip))
    }

    fn check(&self, host: &str, ip: IpAddr) -> Result<(), String> {
        if is_public(ip) || self.allowed.iter().any(|it| it.eq_ignore_ascii_case(host)) {
            return Ok(());
        }
        Err(format!("{host} is not on the public internet, so it is refused"))
    }
}

/// Checks addresses as they are resolved for the connection, so that a name cannot switch to
/// another address after the check (DNS rebinding).
impl Resolve for Guard {
    fn resolve(&self, name: Name) -> Resolving {
        let guard = self.clone();
        Box::pin(async move {
            let addresses: Vec<_> = tokio::net::lookup_host((name.as_str(), 0)).await?.collect();
            addresses.iter().try_for_each(|address| guard.check(name.as_str(), address.ip()))?;
            Ok(Box::new(addresses.into_iter()) as Addrs)
        })
    }
}

/// By IANA's registries of special-purpose addresses.
fn is_public(ip: IpAddr) -> bool {
    let v4 = |high: u16, low: u16| Ipv4Addr::from(u32::from(high) << 16 | u32::from(low)).into();
    match ip.to_canonical() {
        IpAddr::V4(ip) => {
            let is_reserved = matches!(
                ip.octets(),
                [0 | 224.., ..] | [100, 64..=127, ..] | [192, 0, 0, _] | [198, 18 | 19, ..]
            );
            let is_local = ip.is_loopback() || ip.is_private() || ip.is_link_local();
            !(is_reserved || is_local || ip.is_documentation())
        }
        IpAddr::V6(ip) => match ip.segments() {
            // NAT64 and 6to4 carry an IPv4 address.
            [0x64, 0xff9b, 0, 0, 0, 0, high, low] | [0x2002, high, low, ..] => {
                is_public(v4(high, low))
            }
            [0x2001, ..0x200 | 0xdb8, ..] => false,
            [first, ..] => (0x2000..0x3fff).contains(&first),
        },
    }
}

/// This makes no connection.
#[test]
fn only_public_addresses_pass_however_they_are_written() {
    let passes = |host| Guard::default().check_url(&format!("http://{host}/").parse().unwrap());
    let refused = "127.0.0.1 127.1 2130706433 0x7f.0.0.1 0.0.0.0 10.1.2.3 172.16.0.1 192.168.1.1 \
        169.254.1.1 100.64.0.1 224.0.0.1 255.255.255.255 a@127.0.0.1 [::1] [::] [fe80::1] [fd00::1] \
        [ff02::1] [::ffff:10.0.0.1] [::10.0.0.1] [64:ff9b::a00:1] [2002:a00:1::] [2001::1]";
    refused.split(' ').for_each(|host| assert!(passes(host).is_err(), "{host}"));
    let public = "93.184.215.14 172.32.0.1 [2606:4700::1] [64:ff9b::5db8:d70e]";
    public.split(' ').for_each(|host| assert_eq!(passes(host), Ok(())));
}
