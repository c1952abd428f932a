//! The generator against small servers that behave in known ways.

#![allow(clippy::unwrap_used, reason = "a test fails by panicking")]

use std::io::{BufRead, BufReader, Write};
use std::net::TcpListener;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering};
use std::thread;
use std::time::{Duration, Instant};

use benchclaim_load::{Failure, Load, Outcome, Request, Room, Shape, run};
use benchclaim_types::Nanos;

fn response(status: u16, body: &str) -> String {
    format!(
        "HTTP/1.1 {status} X\r\nContent-Length: {}\r\n\r\n{body}",
        body.len()
    )
}

fn sustained(rate: Option<f64>, millis: u64) -> Shape {
    Shape::Sustained {
        rate,
        warmup: Nanos(0),
        duration: Nanos::millis(millis),
    }
}

/// Sends `/a` and `/b` to a server that gives `answer` for each request's number and line, and that
/// closes a connection unannounced after so many `responses`.
fn against(
    shape: Shape,
    (connections, responses): (u32, usize),
    answer: fn(u64, &str) -> String,
) -> Outcome {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let (address, count) = (listener.local_addr().unwrap(), Arc::new(AtomicU64::new(0)));
    thread::spawn(move || {
        for mut stream in listener.incoming().flatten() {
            let (count, reader) = (count.clone(), BufReader::new(stream.try_clone().unwrap()));
            thread::spawn(move || {
                let mut lines = reader.lines().map_while(Result::ok);
                for _ in 0..responses {
                    let Some(line) = lines.next() else { return };
                    lines.find(String::is_empty);
                    let reply = answer(count.fetch_add(1, Ordering::Relaxed), &line);
                    let _ = stream.write_all(reply.as_bytes());
                }
            });
        }
    });
    let request = |path| Request::new(("GET", path), [], b"", None, address.port()).unwrap();
    let load = Load {
        port: address.port(),
        requests: vec![request("/a"), request("/b")],
        connections,
        shape,
        timeout: Nanos::secs(60),
        ready_timeout: Nanos::secs(60),
    };
    run(
        &load,
        (address, Instant::now()),
        Room::Own(2),
        &AtomicBool::new(false),
    )
}

#[test]
fn each_request_has_its_own_body_and_a_closed_connection_is_opened_again() {
    let outcome = against(sustained(None, 20), (4, 3), |_, line| response(200, line));
    for (own, wanted) in outcome
        .responses
        .iter()
        .zip(["GET /a HTTP/1.1", "GET /b HTTP/1.1"])
    {
        assert_eq!((&own.failure, own.bodies.len()), (&None, 1));
        assert_eq!(own.bodies[0].bytes, wanted.as_bytes());
    }
    let timed = outcome.timed.unwrap();
    assert!(
        timed.answered >= 16
            && timed.answered.is_multiple_of(2)
            && timed.elapsed >= Nanos::millis(20)
    );
}

#[test]
fn one_error_and_one_other_body_under_load_are_both_seen() {
    let outcome = against(sustained(None, 1), (4, usize::MAX), |nth, _| match nth {
        9 => response(500, "busy"),
        10 => response(200, "other"),
        _ => response(200, "usual"),
    });
    let failures = Vec::from_iter(
        outcome
            .responses
            .iter()
            .filter_map(|own| own.failure.clone()),
    );
    assert_eq!(failures, [Failure::Status(500, "busy".into())]);
    let bodies = outcome.responses.iter().flat_map(|own| &own.bodies);
    assert_eq!(bodies.filter(|body| body.bytes == b"other").count(), 1);
}

#[test]
fn a_server_that_is_still_loading_is_waited_for() {
    let outcome = against(sustained(None, 0), (1, usize::MAX), |nth, _| {
        response(if nth < 3 { 503 } else { 200 }, "x")
    });
    assert!(outcome.ready_after.is_some() && outcome.timed.is_none());
    assert!(
        outcome
            .responses
            .iter()
            .all(|own| own.errors == 0 && own.bodies.len() == 1)
    );
}

#[test]
fn at_a_fixed_rate_a_stall_counts_for_every_request_that_was_due_meanwhile() {
    let outcome = against(sustained(Some(1000.0), 400), (1, usize::MAX), |nth, _| {
        thread::sleep(Duration::from_millis(if nth == 10 { 300 } else { 0 }));
        response(200, "x")
    });
    let timed = outcome.timed.unwrap();
    let late = timed
        .latencies
        .iter()
        .filter(|(time, _)| *time >= Nanos::millis(100));
    assert_eq!(timed.answered, 400);
    assert!(late.map(|(_, count)| count).sum::<u64>() >= 199);
}

#[test]
fn the_warm_up_keeps_to_a_fixed_rate_too() {
    let (warmup, duration) = (Nanos::millis(100), Nanos::millis(100));
    let shape = Shape::Sustained {
        rate: Some(100.0),
        warmup,
        duration,
    };
    let outcome = against(shape, (64, usize::MAX), |nth, _| {
        response(200, &nth.to_string())
    });
    let bodies = outcome.responses.iter().map(|own| own.bodies.len());
    assert_eq!(bodies.sum::<usize>(), 2 + 10 + 10);
}
