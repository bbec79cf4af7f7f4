//! gRPC reflection. Its index takes over a megabyte, so it is made for the first caller who asks.

use std::sync::{Arc, OnceLock};
use std::task::{Context, Poll};

use faultd_proto::schema;
use tonic::codegen::Service;
use tonic::server::NamedService;
use tonic::service::Routes;
use tonic_reflection::pb::{v1, v1alpha};
use tonic_reflection::server::{Builder, Error};

#[derive(Clone)]
struct OnDemand<S> {
    build: fn() -> Result<S, Error>,
    built: Arc<OnceLock<S>>,
}

impl<S> OnDemand<S> {
    fn new(build: fn() -> Result<S, Error>) -> Self {
        Self {
            build,
            built: Arc::default(),
        }
    }
}

impl<S: NamedService> NamedService for OnDemand<S> {
    const NAME: &str = S::NAME;
}

impl<S: Service<Request> + Clone, Request> Service<Request> for OnDemand<S> {
    type Response = S::Response;
    type Error = S::Error;
    type Future = S::Future;

    /// As tonic's own services, it is always ready.
    fn poll_ready(&mut self, _: &mut Context) -> Poll<Result<(), S::Error>> {
        Poll::Ready(Ok(()))
    }

    fn call(&mut self, request: Request) -> S::Future {
        let build = || (self.build)().expect("protoc wrote these descriptors");
        self.built.get_or_init(build).clone().call(request)
    }
}

fn builder() -> Builder<'static> {
    Builder::configure()
        .include_reflection_service(false)
        .register_encoded_file_descriptor_set(v1::FILE_DESCRIPTOR_SET)
        .register_encoded_file_descriptor_set(v1alpha::FILE_DESCRIPTOR_SET)
        .register_encoded_file_descriptor_set(schema::DESCRIPTORS)
        .register_encoded_file_descriptor_set(tonic_health::pb::FILE_DESCRIPTOR_SET)
        .register_encoded_file_descriptor_set(tonic_types::pb::FILE_DESCRIPTOR_SET)
}

pub fn add_to(routes: Routes) -> Routes {
    routes
        .add_service(OnDemand::new(|| builder().build_v1()))
        .add_service(OnDemand::new(|| builder().build_v1alpha()))
}
