//! Accepts connections. `axum::serve` would too, but it lets a client take for ever over its headers.

use std::{pin::pin, time::Duration};

use axum::Router;
use hyper::{server::conn::http1, service::service_fn};
use hyper_util::rt::{TokioIo, TokioTimer};
use tokio::{
    net::{TcpListener, TcpStream},
    time::{sleep, timeout},
};
use tokio_util::{sync::CancellationToken, task::TaskTracker};
use tower_service::Service;

use crate::{desk::Desk, problem::log, routes::router};

/// How long a response has to finish once the server is stopping.
const GRACE: Duration = Duration::from_secs(5);

/// Serves until `stop` ends, and then shuts down without cutting an action short.
pub async fn serve(listener: TcpListener, desk: Desk, stop: impl Future) {
    let connections = TaskTracker::new();
    tokio::select! {
        _ = stop => {}
        () = accept(listener, &desk, &connections) => {}
    }
    // This stops every turn. Each then saves its run, and its task ends.
    desk.shutdown.cancel();
    for tasks in [connections, desk.turns] {
        tasks.close();
        tasks.wait().await;
    }
}

async fn accept(listener: TcpListener, desk: &Desk, connections: &TaskTracker) {
    let router = router(desk.clone());
    loop {
        match listener.accept().await {
            Ok((socket, _)) => {
                connections.spawn(connection(socket, router.clone(), desk.shutdown.clone()));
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

/// Waits for the SIGTERM with which Docker and systemd stop a service. Windows has none.
pub async fn terminated() {
    #[cfg(unix)]
    if let Ok(mut signal) =
        tokio::signal::unix::signal(tokio::signal::unix::SignalKind::terminate())
    {
        signal.recv().await;
        return;
    }
    std::future::pending().await
}
