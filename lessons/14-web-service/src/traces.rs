//! Where the agent's spans go: to the terminal with `--trace`, and to an OpenTelemetry collector.

use agent_cli::note;
use agent_tools::http::setting;
use anyhow::Result;
use tracing::Level;
use tracing_subscriber::{filter::Targets, prelude::*};

use crate::span_tree::Tree;

/// Either of these names a collector. The OpenTelemetry crates read the address themselves.
const COLLECTOR: [&str; 2] = ["OTEL_EXPORTER_OTLP_TRACES_ENDPOINT", "OTEL_EXPORTER_OTLP_ENDPOINT"];

/// Runs `program` with tracing on.
pub async fn traced(prints: bool, program: impl Future<Output = Result<()>>) -> Result<()> {
    let subscriber = tracing_subscriber::registry()
        .with(Targets::new().with_target("agent_loop", Level::INFO))
        .with(prints.then_some(Tree));
    let collector = COLLECTOR.into_iter().find(|name| setting(name).is_some());

    #[cfg(feature = "otel")]
    if let Some(variable) = collector {
        use anyhow::Context;
        use opentelemetry::trace::TracerProvider;
        use opentelemetry_sdk::{Resource, trace::SdkTracerProvider};

        let exporter = opentelemetry_otlp::SpanExporter::builder().with_http().build();
        let name = setting("OTEL_SERVICE_NAME").unwrap_or("support-desk".into());
        let provider = SdkTracerProvider::builder()
            .with_batch_exporter(exporter.context(format!("cannot send traces to {variable}"))?)
            .with_resource(Resource::builder().with_service_name(name).build())
            .build();
        let tracer = provider.tracer("agent-loop");
        subscriber.with(tracing_opentelemetry::layer().with_tracer(tracer)).init();
        let outcome = program.await;
        // Spans are sent in batches, so the last ones are still here.
        provider.shutdown().unwrap_or_else(|error| note!("The last traces were not sent: {error}"));
        return outcome;
    }
    if let Some(variable) = collector {
        note!("No traces are sent to {variable}: this build lacks the feature `otel`.");
    }
    subscriber.init();
    program.await
}
