// The operator against a tenant's endpoint that answers every call but STS's with 1.2 GB.
import { match } from "node:assert/strict";
import { once } from "node:events";
import { createServer } from "node:http";
import { Readable } from "node:stream";
import { text } from "node:stream/consumers";
import { pipeline } from "node:stream/promises";
import { startKube } from "../test/support/kube.js";
import { deprovision, secret, startOperator, untilStatus } from "../test/support/operator.js";
import { figure, memoryProbe } from "./support/measure.js";

const IDENTITY = `<GetCallerIdentityResponse><GetCallerIdentityResult><Account>123456789012</Account>
<Arn>arn:aws:iam::123456789012:user/tenant</Arn></GetCallerIdentityResult></GetCallerIdentityResponse>`;
const MEGABYTE = Buffer.alloc(1e6, " ");

async function answer(request, response) {
  if ((await text(request)).includes("GetCallerIdentity")) return response.end(IDENTITY);
  return pipeline(Readable.from(Array.from({ length: 1200 }, () => MEGABYTE)), response);
}

const server = createServer((request, response) => void answer(request, response).catch(() => {}));
await once(server.listen(0, "127.0.0.1"), "listening");
const kube = await startKube();
let operator;
try {
  const memory = memoryProbe();
  const env = { AWS_ENDPOINT_URL: `http://127.0.0.1:${server.address().port}`, ...memory.env };
  operator = await startOperator(await kube.install(), { env });
  const platform = { aws: { region: "us-east-1", credentialsSecretRef: { name: "aws" } } };
  await kube.apply(secret("default", "aws", { aws_access_key_id: "AKIATENANT", aws_secret_access_key: "dummy" }));
  await kube.apply(deprovision("default", "demo", { infraID: "demo-x7k2p", platform }));
  const { status } = await untilStatus(kube, "default", "demo", ({ phase }) => phase === "Blocked");
  match(status.unchecked[0].reason, /larger than 32 MiB/);
  await operator.stop();
  figure("peak memory, MB", memory.megabytes(), 300);
} finally {
  await operator?.stop();
  server.close().closeAllConnections();
  await kube.stop();
}
