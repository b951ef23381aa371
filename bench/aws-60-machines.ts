// One large cluster beside a neighbour, in an account with many roles that are not its own.
import { destroyOne } from "./support/aws.js";

await destroyOne({ machines: 60, roles: 500, atMost: { ratio: 1.1, megabytes: 120 } });
