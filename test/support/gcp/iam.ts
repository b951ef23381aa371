/** Service accounts, their tokens, pools of workload identities, and the policies of projects. */
import { generateKeyPairSync, verify } from "node:crypto";
import { ok, paged, status } from "./replies.js";

export const KEYS = generateKeyPairSync("rsa", { modulusLength: 2048 });
export const REFRESH_TOKEN = "dummy-refresh-token";
const SCOPE = "https://www.googleapis.com/auth/cloud-platform";

export class Iam {
  /** By email. */
  accounts = new Map();
  /** Deleted ones that the list still shows. */
  stale = new Map();
  pools = new Map();
  /** By project: its `bindings`, and a `count` of its versions. */
  policies = new Map();
  /** By token, its account. */
  tokens = new Map();
  private count = 100;

  constructor(private readonly cloud) {}

  account(project, id, displayName, description?) {
    const email = `${id}@${project}.iam.gserviceaccount.com`;
    this.stale.delete(email);
    this.accounts.set(email, {
      name: `projects/${project}/serviceAccounts/${email}`,
      projectId: project,
      uniqueId: String(++this.count),
      email,
      displayName,
      description,
    });
    return email;
  }

  policyOf(project) {
    return this.policies.get(project) ?? this.policies.set(project, { bindings: [], count: 0 }).get(project);
  }

  grant(project, role, member, condition?) {
    const policy = this.policyOf(project);
    const binding = policy.bindings.find((one) => one.role === role && one.condition?.title === condition?.title);
    if (binding) binding.members.push(member);
    else policy.bindings.push({ role, members: [member], ...(condition && { condition }) });
    policy.count++;
  }

  removeAccount(email) {
    const account = this.accounts.get(email);
    this.accounts.delete(email);
    this.stale.set(email, account);
    for (const binding of [...this.policies.values()].flatMap(({ bindings }) => bindings))
      binding.members = binding.members.map((one) =>
        one === `serviceAccount:${email}` ? `deleted:${one}?uid=${account.uniqueId}` : one,
      );
  }

  /** The account that has signed this, if one has. */
  signerOf(jwt = "") {
    const [head, claims, signature] = jwt.split(".");
    if (
      !signature ||
      !verify("sha256", Buffer.from(`${head}.${claims}`), KEYS.publicKey, Buffer.from(signature, "base64url"))
    )
      return undefined;
    const { iss, scope } = JSON.parse(Buffer.from(claims, "base64url").toString());
    return scope === SCOPE && this.accounts.has(iss) ? iss : undefined;
  }

  issue(who) {
    const access_token = `ya29.dummy-${crypto.randomUUID()}`;
    this.tokens.set(access_token, who);
    return { access_token, expires_in: 3599, token_type: "Bearer" };
  }

  token({ text }) {
    const form = new URLSearchParams(text);
    const who = form.get("refresh_token") === REFRESH_TOKEN ? "user" : this.signerOf(form.get("assertion") ?? "");
    return who
      ? ok(this.issue(who))
      : { status: 400, body: { error: "invalid_grant", error_description: "Invalid JWT Signature." } };
  }

  private policy({ id, params: { resource, projectsId = resource }, body }) {
    const policy = this.policyOf(projectsId);
    const conditional = policy.bindings.some(({ condition }) => condition);
    const etag = () => Buffer.from(`version ${policy.count}`).toString("base64");
    if (id.endsWith("getIamPolicy")) {
      if (conditional && body?.options?.requestedPolicyVersion !== 3)
        return status(400, "INVALID_ARGUMENT", "The policy has conditions, and needs version 3.");
      return ok({ version: conditional ? 3 : 1, etag: etag(), bindings: structuredClone(policy.bindings) });
    }
    const { version, etag: given, bindings = [] } = body.policy;
    if (given && given !== etag())
      return status(409, "ABORTED", "There were concurrent policy changes. Please retry the whole read-modify-write.");
    if (given && conditional && version !== 3)
      return status(400, "INVALID_ARGUMENT", "The policy has conditions, and needs version 3.");
    if (bindings.some(({ members }) => !members?.length))
      return status(400, "INVALID_ARGUMENT", "A binding has no members.");
    Object.assign(policy, {
      count: policy.count + 1,
      bindings: version === 3 ? bindings : bindings.filter(({ condition }) => !condition),
    });
    return ok({ version, etag: etag(), bindings: policy.bindings });
  }

  serve(call) {
    const { projectsId, serviceAccountsId: email } = call.params;
    const name = call.url.pathname.slice("/v1/".length);
    const list = (field, all) => {
      const { items, nextPageToken } = paged(
        call,
        this.cloud.page,
        all.filter((one) => one.name.startsWith(`projects/${projectsId}/`)),
        (one) => one.name,
      );
      return ok({ [field]: items, nextPageToken });
    };
    switch (call.id.split(".").slice(-2).join(".")) {
      case "projects.get":
        return ok({ name: "projects/815162342", projectId: projectsId, state: this.cloud.projects.get(projectsId) });
      case "projects.testIamPermissions":
        return ok({ permissions: call.body.permissions.filter((one) => this.cloud.allows(one, projectsId)) });
      case "projects.getIamPolicy":
      case "projects.setIamPolicy":
        return this.policy(call);
      case "serviceAccounts.list":
        return list("accounts", [...this.accounts.values(), ...this.stale.values()]);
      case "serviceAccounts.get":
      case "serviceAccounts.delete": {
        const account = [...this.accounts.values()].find((one) => [one.email, one.uniqueId].includes(email));
        if (!account) return status(404, "NOT_FOUND", "Unknown service account");
        if (call.method === "DELETE") this.removeAccount(account.email);
        return ok(call.method === "GET" ? account : {});
      }
      case "workloadIdentityPools.list":
        return list(
          "workloadIdentityPools",
          [...this.pools.values()].filter(({ state }) => state === "ACTIVE"),
        );
      case "workloadIdentityPools.delete":
        this.pools.get(name).state = "DELETED";
        return ok({ name: `${name}/operations/delete` });
      case "operations.get":
        return ok({ name, done: true });
    }
  }
}
