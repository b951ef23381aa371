// One small cluster beside a neighbour.
import { destroyOne } from "./support/aws.js";

await destroyOne({ machines: 6, roles: 0, atMost: { ratio: 1.06, calls: 330, refused: 10, megabytes: 100 } });
