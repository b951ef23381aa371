// Prints the report and the events of a `destroy` of the cluster that the argument names.
import { destroy } from "../../../dist/index.js";

const infraID = process.argv[2];
const stop = new AbortController();
const events = [];
const report = await destroy(
  { platform: "aws", region: "us-east-1", infraID, identifiers: [{ [`kubernetes.io/cluster/${infraID}`]: "owned" }] },
  {
    keep: ["tag:matches-nothing"],
    signal: stop.signal,
    onEvent(event) {
      events.push(event);
      // A cluster that is stuck has shown all that it will.
      if (["retrying", "failed"].every((type) => events.some((seen) => seen.type === type))) stop.abort();
    },
  },
);
console.log(
  JSON.stringify({ report, events }, (_, value) => (typeof value === "function" ? { returns: value() } : value)),
);
