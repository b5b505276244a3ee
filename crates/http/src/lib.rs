//! One way out to a JSON service: time-outs, a size cap, retries, record and replay.
