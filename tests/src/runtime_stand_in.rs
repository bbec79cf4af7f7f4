//! Stand-ins for CRI-O and cri-dockerd. containerd runs the pods, and its answers are changed to
//! what those two would give, by their sources: CRI-O at f954a17, and cri-dockerd at 246bd65.

use std::collections::HashMap;
use std::convert::Infallible;
use std::task::{Context, Poll};

use futures_util::future::BoxFuture;
use k8s_cri::v1 as cri;
use k8s_cri::v1::runtime_service_client::RuntimeServiceClient;
use serde_json::{Value, json};
use tokio_stream::wrappers::UnixListenerStream;
use tonic::body::Body;
use tonic::codegen::{Service, http};
use tonic::transport::{Channel, Endpoint, Server};
use tonic::{Request, Response, Status};

use crate::pod::CONTAINERD;

/// If a test has mounted a sandbox's network here, under its ID, CRI-O's stand-in gives this path.
/// containerd deletes its own as soon as that is not mounted where it can see.
pub const OWN_NETWORKS: &str = "/run/lab-networks";

#[derive(Clone, Copy, PartialEq)]
pub enum Runtime {
    CriO,
    CriDockerd,
}

impl Runtime {
    /// Serves for as long as this process lives. Returns the agent's flag for it.
    pub fn serve(self) -> String {
        let socket = format!("/run/stand-in-{:08x}.sock", fastrand::u32(..));
        let listener = std::os::unix::net::UnixListener::bind(&socket).expect("a socket");
        listener.set_nonblocking(true).expect("a socket");
        let serve = async move {
            let listener = tokio::net::UnixListener::from_std(listener).expect("a socket");
            let stand_in = StandIn {
                runtime: self,
                real: RuntimeServiceClient::new(Endpoint::from_static(CONTAINERD).connect_lazy()),
            };
            let server = Server::builder().add_service(stand_in);
            server
                .serve_with_incoming(UnixListenerStream::new(listener))
                .await
        };
        std::thread::spawn(move || {
            let executor = tokio::runtime::Builder::new_current_thread()
                .enable_all()
                .build();
            executor.expect("a runtime").block_on(serve)
        });
        format!("--cri-endpoint unix://{socket}")
    }
}

#[derive(Clone)]
struct StandIn {
    runtime: Runtime,
    real: RuntimeServiceClient<Channel>,
}

type Reply<T> = Result<Response<T>, Status>;

fn info_in(info: &HashMap<String, String>) -> Value {
    let text = info.get("info").map_or("null", String::as_str);
    text.parse().expect("JSON")
}

fn as_info(info: Value) -> HashMap<String, String> {
    [("info".to_owned(), info.to_string())].into()
}

impl StandIn {
    async fn version(self, _: cri::VersionRequest) -> Reply<cri::VersionResponse> {
        let name = match self.runtime {
            Runtime::CriO => "cri-o",
            Runtime::CriDockerd => "docker",
        };
        Ok(Response::new(cri::VersionResponse {
            runtime_name: name.into(),
            runtime_version: "stand-in".into(),
            ..Default::default()
        }))
    }

    /// Neither lists a sandbox's handler.
    async fn list_sandboxes(
        mut self,
        request: cri::ListPodSandboxRequest,
    ) -> Reply<cri::ListPodSandboxResponse> {
        let mut reply = self.real.list_pod_sandbox(request).await?;
        for sandbox in &mut reply.get_mut().items {
            sandbox.runtime_handler.clear();
        }
        Ok(reply)
    }

    /// CRI-O keeps no process for a sandbox, and gives its spec alone, with the handler as an
    /// annotation. cri-dockerd gives the handler in the status, and nothing verbose.
    async fn sandbox_status(
        mut self,
        request: cri::PodSandboxStatusRequest,
    ) -> Reply<cri::PodSandboxStatusResponse> {
        let mut reply = self.real.pod_sandbox_status(request).await?.into_inner();
        let mut spec = info_in(&reply.info)["runtimeSpec"].take();
        reply.info.clear();
        if let (Runtime::CriO, Some(status)) = (self.runtime, &mut reply.status) {
            let handler = std::mem::take(&mut status.runtime_handler);
            spec["annotations"] = json!({"io.kubernetes.cri-o.RuntimeHandler": handler});
            let own = format!("{OWN_NETWORKS}/{}", status.id);
            if std::path::Path::new(&own).exists() {
                spec["linux"]["namespaces"] = json!([{"type": "network", "path": own}]);
            }
            reply.info = as_info(json!({"runtimeSpec": spec}));
        }
        Ok(Response::new(reply))
    }

    async fn container_status(
        mut self,
        request: cri::ContainerStatusRequest,
    ) -> Reply<cri::ContainerStatusResponse> {
        // To Docker, a sandbox is a container.
        let as_sandbox = cri::PodSandboxStatusRequest {
            pod_sandbox_id: request.container_id.clone(),
            verbose: true,
        };
        if self.runtime == Runtime::CriDockerd
            && let Ok(sandbox) = self.real.pod_sandbox_status(as_sandbox).await
        {
            return Ok(Response::new(cri::ContainerStatusResponse {
                status: Some(Default::default()),
                info: as_info(
                    json!({"sandboxID": "", "pid": info_in(&sandbox.get_ref().info)["pid"]}),
                ),
            }));
        }
        let mut reply = self.real.container_status(request).await?.into_inner();
        let info = info_in(&reply.info);
        reply.info = as_info(json!({"sandboxID": info["sandboxID"], "pid": info["pid"]}));
        if let (Runtime::CriDockerd, Some(status)) = (self.runtime, &mut reply.status) {
            status.resources = None;
        }
        Ok(Response::new(reply))
    }

    /// Both send the stop signal even with no grace, and SIGKILL a moment later.
    async fn stop_container(
        mut self,
        mut request: cri::StopContainerRequest,
    ) -> Reply<cri::StopContainerResponse> {
        request.timeout = request.timeout.max(2);
        self.real.stop_container(request).await
    }

    async fn list_containers(
        mut self,
        request: cri::ListContainersRequest,
    ) -> Reply<cri::ListContainersResponse> {
        self.real.list_containers(request).await
    }

    async fn stop_sandbox(
        mut self,
        request: cri::StopPodSandboxRequest,
    ) -> Reply<cri::StopPodSandboxResponse> {
        self.real.stop_pod_sandbox(request).await
    }

    async fn answer<In, Out, Work>(
        self,
        method: fn(Self, In) -> Work,
        request: http::Request<Body>,
    ) -> http::Response<Body>
    where
        In: prost::Message + Default + 'static,
        Out: prost::Message + 'static,
        Work: Future<Output = Reply<Out>>,
    {
        let mut server = tonic::server::Grpc::new(tonic_prost::ProstCodec::default());
        server.unary(Method(self, method), request).await
    }
}

struct Method<In, Work>(StandIn, fn(StandIn, In) -> Work);

impl<In, Out, Work: Future<Output = Reply<Out>>> tonic::server::UnaryService<In>
    for Method<In, Work>
{
    type Response = Out;
    type Future = Work;

    fn call(&mut self, request: Request<In>) -> Work {
        self.1(self.0.clone(), request.into_inner())
    }
}

impl tonic::server::NamedService for StandIn {
    const NAME: &str = "runtime.v1.RuntimeService";
}

impl Service<http::Request<Body>> for StandIn {
    type Response = http::Response<Body>;
    type Error = Infallible;
    type Future = BoxFuture<'static, Result<Self::Response, Infallible>>;

    fn poll_ready(&mut self, _: &mut Context) -> Poll<Result<(), Infallible>> {
        Poll::Ready(Ok(()))
    }

    fn call(&mut self, request: http::Request<Body>) -> Self::Future {
        let this = self.clone();
        Box::pin(async move {
            let path = request.uri().path().to_owned();
            Ok(match path.rsplit('/').next().unwrap_or_default() {
                "Version" => this.answer(Self::version, request).await,
                "ListPodSandbox" => this.answer(Self::list_sandboxes, request).await,
                "PodSandboxStatus" => this.answer(Self::sandbox_status, request).await,
                "StopPodSandbox" => this.answer(Self::stop_sandbox, request).await,
                "ListContainers" => this.answer(Self::list_containers, request).await,
                "ContainerStatus" => this.answer(Self::container_status, request).await,
                "StopContainer" => this.answer(Self::stop_container, request).await,
                _ => Status::unimplemented(path).into_http(),
            })
        })
    }
}
