using Workerd = import "/workerd/workerd.capnp";

const config :Workerd.Config = (services = [(name = "main", worker = .worker)]);

const worker :Workerd.Worker = (
  compatibilityDate = "2025-06-01",
  modules = [
    (name = "worker.js", esModule = embed "out/worker.js"),
    (name = "tumblehop.wasm", wasm = embed "out/tumblehop.wasm"),
  ],
);
