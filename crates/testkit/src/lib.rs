//! A loopback server and other help for tests.
