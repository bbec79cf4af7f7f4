package libraries;

import io.grpc.CallOptions;
import io.grpc.ManagedChannel;
import io.grpc.MethodDescriptor;
import io.grpc.ServerServiceDefinition;
import io.grpc.inprocess.InProcessChannelBuilder;
import io.grpc.inprocess.InProcessServerBuilder;
import io.grpc.stub.ClientCalls;
import io.grpc.stub.ServerCalls;
import io.grpc.stub.StreamObserver;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;

/** A gRPC service shop.Cart, with the methods Add and List, and its client. */
final class Grpc implements MethodDescriptor.Marshaller<String> {
  private static ManagedChannel channel;

  private Grpc() {}

  static String start() throws IOException {
    ServerServiceDefinition.Builder service = ServerServiceDefinition.builder("shop.Cart");
    service.addMethod(method("Add"), ServerCalls.asyncUnaryCall(Grpc::answer));
    service.addMethod(method("List"), ServerCalls.asyncUnaryCall(Grpc::answer));
    InProcessServerBuilder.forName("shop").addService(service.build()).build().start();
    channel = InProcessChannelBuilder.forName("shop").build();
    return call("List");
  }

  private static void answer(String request, StreamObserver<String> reply) {
    reply.onNext(request);
    reply.onCompleted();
  }

  static String call(String name) {
    return ClientCalls.blockingUnaryCall(channel, method(name), CallOptions.DEFAULT, "ok");
  }

  private static MethodDescriptor<String, String> method(String name) {
    return MethodDescriptor.newBuilder(new Grpc(), new Grpc())
        .setType(MethodDescriptor.MethodType.UNARY)
        .setFullMethodName("shop.Cart/" + name)
        .build();
  }

  @Override
  public InputStream stream(String value) {
    return new ByteArrayInputStream(new byte[0]);
  }

  @Override
  public String parse(InputStream stream) {
    return "ok";
  }
}
