//! `approve` is killed or paused at any moment, while the price changes at another. `KILLS` sets
//! how many times.

use std::{
    process::Child,
    thread,
    time::{Duration, Instant},
};

use nix::{
    sys::signal::{Signal, kill},
    unistd::Pid,
};
use serde_json::json;
use testkit::{Lesson, Mongod, expect_contains};

use crate::{APPROVE, ONCE, REFUND, db, desk, listed, paid};

/// Changes the price at `moment`. If it is `slow`, it holds the lock from now until then, so that
/// the payment has to wait for it.
fn change_the_price(desk: &Lesson, moment: Duration, is_slow: bool) -> thread::JoinHandle<()> {
    let db = db(desk);
    db.busy_timeout(Duration::from_secs(120)).unwrap();
    db.execute_batch(if is_slow { "BEGIN IMMEDIATE" } else { "BEGIN" }).unwrap();
    thread::spawn(move || {
        thread::sleep(moment);
        db.execute_batch("UPDATE orders SET paise = 9900000 WHERE id = 17; COMMIT").unwrap();
    })
}

/// The staff give the same command again, or settle a refund that seems stuck. Says which.
fn carry_on(desk: &Lesson, flags: &[&str], mut child: Child, signal: Signal) -> &'static str {
    // This fails if the process was paused in the middle of a write to SQLite.
    let is_stuck = desk.run(&[&["pending"], flags].concat()).stdout.contains("unknown outcome");
    let settle =
        || desk.command(&[&["settle", "call_3", "Paid by hand."], flags].concat()).output();
    let is_settled = is_stuck && signal == Signal::SIGSTOP && settle().unwrap().status.success();
    desk.run(&[APPROVE, flags].concat());
    kill(Pid::from_raw(child.id() as i32), Signal::SIGCONT).unwrap();
    child.wait().unwrap();
    desk.run(&[APPROVE, flags].concat());
    // A paused process can hold a lock for so long that another's attempt fails.
    if listed(desk, flags).iter().any(|state| state == "failed" || state == "unknown") {
        desk.run(&[&["retry", "call_3"], flags].concat());
    }

    match (is_settled, &paid(desk)[..]) {
        (true, []) => {
            assert_eq!(listed(desk, flags), [json!(null); 0]);
            "settled by hand"
        }
        (false, []) => {
            let pending = desk.run(&[&["pending"], flags].concat());
            expect_contains(
                "pending",
                "call_3@2 waits for approval: Refund 99,000",
                pending.success(),
            );
            "asked again"
        }
        (false, paid) if paid == ONCE => {
            assert_eq!(listed(desk, flags), [json!(null); 0]);
            if is_stuck { "paid once, after a stop in the action" } else { "paid once" }
        }
        (_, paid) => panic!("it paid {paid:?}, and settled by hand is {is_settled}"),
    }
}

/// The desks work side by side, since some have to wait out the stopped process.
fn only_what_was_shown_is_paid_and_only_once(runs: &[&str]) {
    let count: u32 = std::env::var("KILLS").map_or(10, |count| count.parse().unwrap());
    let waiting = |name: &str| {
        let desk = desk();
        desk.run(&[&[REFUND, "--conversation", name], runs].concat()).success();
        desk
    };
    let (timed, started) = (waiting("timed"), Instant::now());
    timed.run(&[APPROVE, &["--conversation", "timed"], runs].concat()).success();
    let life = started.elapsed();

    thread::scope(|threads| {
        for (signal, number) in [Signal::SIGKILL, Signal::SIGSTOP]
            .into_iter()
            .flat_map(|it| (0..count).map(move |number| (it, number)))
        {
            let name = format!("{signal}-{number}");
            let desk = waiting(&name);
            // The two moments are spread evenly over the command's life, in different orders.
            let price =
                change_the_price(&desk, life * (number * 7 % count) / count, number % 2 == 0);
            let child = desk
                .command(&[APPROVE, &["--conversation", &name], runs].concat())
                .spawn()
                .unwrap();
            thread::sleep(life * number / count);
            kill(Pid::from_raw(child.id() as i32), signal).unwrap();
            threads.spawn(move || {
                let flags = [&["--conversation", &name], runs].concat();
                println!("{signal}: {}", carry_on(&desk, &flags, child, signal));
                price.join().unwrap();
            });
        }
    });
}

#[test]
fn with_runs_in_files() {
    only_what_was_shown_is_paid_and_only_once(&[]);
}

#[test]
fn with_runs_in_sqlite() {
    only_what_was_shown_is_paid_and_only_once(&["--runs", "runs.sqlite"]);
}

#[test]
#[ignore = "needs MONGOD"]
fn with_runs_in_mongodb() {
    only_what_was_shown_is_paid_and_only_once(&["--runs", &Mongod::start(&[]).uri("desk")]);
}
