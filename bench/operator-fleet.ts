// Twenty clusters in one account.
import { destroyFleet } from "./support/fleet.js";

await destroyFleet({ clusters: 20, atMost: { ratio: 1.12, throttled: 1, megabytes: 220 } });
