//! Sends the agent's spans to an OpenTelemetry collector, by OTLP over HTTP.

use agent_tools::http::setting;
use anyhow::{Context, Result};
use opentelemetry::trace::TracerProvider;
use opentelemetry_otlp::SpanExporter;
use opentelemetry_sdk::{Resource, trace::SdkTracerProvider};
use tracing::Subscriber;
use tracing_subscriber::{Layer, registry::LookupSpan};

pub struct Exporter(SdkTracerProvider);

impl Exporter {
    /// `None` unless a collector is named. The OpenTelemetry crates read the address themselves.
    pub fn from_env() -> Result<Option<Self>> {
        if setting("OTEL_EXPORTER_OTLP_ENDPOINT").is_none() {
            return Ok(None);
        }
        let exporter = SpanExporter::builder().with_http().build();
        let exporter = exporter.context("cannot send traces to OTEL_EXPORTER_OTLP_ENDPOINT")?;
        let name = setting("OTEL_SERVICE_NAME").unwrap_or("support-desk".into());
        let service = Resource::builder().with_service_name(name).build();
        let provider = SdkTracerProvider::builder().with_batch_exporter(exporter);
        Ok(Some(Self(provider.with_resource(service).build())))
    }

    pub fn layer<S: Subscriber + for<'a> LookupSpan<'a>>(&self) -> impl Layer<S> + use<S> {
        tracing_opentelemetry::layer().with_tracer(self.0.tracer("agent-loop"))
    }
}

/// Spans are sent in batches, so the last ones are still here when the program ends.
impl Drop for Exporter {
    fn drop(&mut self) {
        if let Err(error) = self.0.shutdown() {
            agent_cli::note!("The last traces were not sent: {error}");
        }
    }
}
