/** The signs that the cluster runs on machines which this run cannot see, and so cannot stop. */
import { Failure } from "../../../engine/errors.js";
import { ifListed, listEach } from "../../shared/listing.js";
import type { Context } from "../context.js";
import { markingsOf } from "../listings/tags.js";
import { estateOf } from "./index.js";
import { isGenerated } from "./names.js";

const refusal = (cause: string, cure: string): Failure =>
  new Failure("Refused", `${cause}. Nothing was changed. ${cure}.`);

export async function review(context: Context): Promise<void> {
  const [estate, markings = []] = (await ifListed(listEach(context, estateOf, markingsOf))) ?? [];
  const { cluster = "", vCenters } = context;
  const entered = vCenters.map(({ vim }) => vim.about("instanceUuid"));
  for (const { type, key } of markings.flatMap(({ attached }) => attached)) {
    const [, uuid] = key.split(":");
    if (uuid && !entered.includes(uuid) && ["VirtualMachine", "Folder"].includes(type))
      throw refusal(
        `The cluster's tag is on ${key}, in a linked vCenter with the UUID ${uuid}`,
        "Name that vCenter too",
      );
  }
  const tagged = markings.filter(({ own }) => own).map(({ category }) => category.vCenter);
  const vm = estate?.all.find(
    ({ running, name, vCenter }) =>
      running && !tagged.includes(vCenter) && estate.fitOf(name) === cluster && isGenerated(name, cluster),
  );
  if (vm)
    throw refusal(
      `${vm.name} is running, but ${vm.vCenter.host} shows no tag ${cluster}`,
      "Tags are hidden from a user with no global permission. If there is none, power the cluster's VMs off first",
    );
}
