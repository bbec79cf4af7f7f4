# For those who have a container engine. `make dist` builds an image without one.
FROM rust:1.95-bookworm AS build
WORKDIR /src
COPY . .
RUN scripts/cargo-static build --locked --release -p faultd -p faultd-operator \
 && mkdir /out \
 && for name in faultd faultctl faultd-operator; do cp "$(scripts/cargo-static --folder)/release/$name" /out/; done \
 && ln -s faultctl /out/blade

FROM scratch
COPY --from=build /out/ /usr/bin/
COPY --from=build /usr/share/doc/libasm-java/copyright /LICENSE-ASM
ENV PATH=/usr/bin
ENTRYPOINT ["/usr/bin/faultd"]
