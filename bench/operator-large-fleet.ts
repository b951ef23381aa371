// A hundred clusters in one account.
import { destroyFleet } from "./support/fleet.js";

await destroyFleet({ clusters: 100, atMost: { ratio: 1.15, megabytes: 400 } });
