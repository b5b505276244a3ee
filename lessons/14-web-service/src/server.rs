//! Accepts connections, and shuts down without cutting an action short.
//!
//! `axum::serve` has a loop like this one, but no limit on how long a client can keep it waiting.

use std::{pin::pin, time::Duration};

use axum::Router;
use hyper::{server::conn::http1, service::service_fn};
use hyper_util::rt::{TokioIo, TokioTimer};
#[cfg(unix)]
use tokio::signal::unix;
use tokio::{
    net::{TcpListener, TcpStream},
    time::{sleep, timeout},
};
use tokio_util::sync::CancellationToken;
use tower_service::Service;

use super::{desk::Desk, problem::log, routes};

/// How long a response has to finish once the server is stopping.
const GRACE: Duration = Duration::from_secs(5);

pub async fn serve(listener: TcpListener, desk: Desk, stop: impl Future) {
    let router = routes::router(desk.clone());
    tokio::select! {
        _ = stop => {}
        () = accept(listener, router, &desk) => {}
    }
    // This ends every request to the model. Each turn then saves its run, and its task ends.
    desk.shutdown.cancel();
    desk.tasks.close();
    desk.tasks.wait().await;
}

async fn accept(listener: TcpListener, router: Router, desk: &Desk) {
    loop {
        match listener.accept().await {
            Ok((socket, _)) => {
                desk.tasks.spawn(connection(socket, router.clone(), desk.shutdown.clone()));
            }
            // The usual cause is too many open files, which clears as connections close.
            Err(error) => {
                log(format!("Cannot accept a connection: {error}"));
                sleep(Duration::from_secs(1)).await;
            }
        }
    }
}

async fn connection(socket: TcpStream, router: Router, shutdown: CancellationToken) {
    // Send each small event at once.
    let _ = socket.set_nodelay(true);
    let service = service_fn(|request| router.clone().call(request));
    // With a timer, hyper gives a client 30 seconds to send its headers.
    let mut http = http1::Builder::new();
    http.timer(TokioTimer::new());
    let mut connection = pin!(http.serve_connection(TokioIo::new(socket), service));
    if shutdown.run_until_cancelled(connection.as_mut()).await.is_none() {
        connection.as_mut().graceful_shutdown();
        let _ = timeout(GRACE, connection).await;
    }
}

/// Waits for Ctrl-C or SIGTERM.
pub async fn stop_signal() {
    tokio::select! {
        _ = tokio::signal::ctrl_c() => {}
        () = terminated() => {}
    }
}

/// Waits for the SIGTERM with which Docker and systemd stop a service. Windows has none.
pub async fn terminated() {
    #[cfg(unix)]
    if let Ok(mut signal) = unix::signal(unix::SignalKind::terminate()) {
        signal.recv().await;
        return;
    }
    std::future::pending().await
}
