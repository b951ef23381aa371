/** A document of a request's, in ConfigMaps of its namespace. One holds a mebibyte, so a long document has several parts. */
import type { Stored } from "../../../api/clusterdeprovision.js";
import { GROUP } from "../../../api/definition.js";
import { CloudError } from "../../../engine/errors.js";
import type { KubeClient } from "../../../kube/client.js";
import { CONFIG_MAPS, type KubeObject } from "../../../kube/objects.js";
import type { Holder } from "../../tenancy/inputs.js";
import { derivedName, ownerReferenceTo, REQUEST_UID } from "../derived.js";

/** A label, with the name of the first part. */
const DOCUMENT = `${GROUP}/document`;

/** They sort as they follow each other. */
const partName = (first: string, index: number): string =>
  index === 0 ? first : `${first}-${String(index + 1).padStart(3, "0")}`;

export const partsOf = ({ name, parts }: Stored): string[] =>
  Array.from({ length: parts }, (_, index) => partName(name, index));

export class Shelf {
  readonly name: string;

  /** An `owned` document goes with its request. */
  constructor(
    private readonly client: KubeClient,
    private readonly request: KubeObject,
    title: string,
    private readonly key: string,
    private readonly owned: boolean,
  ) {
    this.name = `${derivedName(request, 24)}-${title}`;
  }

  async read(): Promise<string[]> {
    const parts: string[] = [];
    for (;;) {
      const found = await this.find(parts.length);
      if (!found) return parts;
      parts.push(found.data?.[this.key] ?? "");
    }
  }

  async write(index: number, text: string): Promise<void> {
    const { client, request, name } = this;
    const metadata = {
      name: partName(name, index),
      namespace: request.metadata.namespace,
      labels: { "app.kubernetes.io/name": "teardown", [REQUEST_UID]: request.metadata.uid, [DOCUMENT]: name },
      ownerReferences: this.owned ? [ownerReferenceTo(request)] : undefined,
    };
    const data = { [this.key]: text };
    const found = await this.find(index);
    if (found) await client.patch(CONFIG_MAPS, metadata, { metadata: { uid: found.metadata.uid }, data });
    else await client.create(CONFIG_MAPS, { metadata, data });
  }

  /** The operator may change any ConfigMap, and so checks that it is the request's. */
  private async find(index: number): Promise<Holder | undefined> {
    const { namespace, uid } = this.request.metadata;
    const name = partName(this.name, index);
    const found = await this.client.find<Holder>(CONFIG_MAPS, { namespace, name });
    if (!found || found.metadata.labels?.[REQUEST_UID] === uid) return found;
    throw new CloudError("fatal", `the ConfigMap ${name} is not this request's; delete or rename it`);
  }
}
