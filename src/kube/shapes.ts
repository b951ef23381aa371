/** The least that each kind of reply must hold to count as an answer. */
import * as z from "zod";
import type { ResourceType } from "./objects.js";

/** Stops at the first bad item, where `z.array` would describe every one. */
export const listOf = (item: z.ZodType): z.ZodType =>
  z.custom((items) => items === null || (Array.isArray(items) && items.every((one) => item.safeParse(one).success)));

const named = z.object({ metadata: z.object({ name: z.string().min(1) }) });
/** A CRD may give its list any kind, and a listing of metadata has a version of its own. */
const page = z.object({
  apiVersion: z.string(),
  kind: z.string(),
  metadata: z.object({ continue: z.string().optional() }),
  items: listOf(named),
});
const object = named.extend({ kind: z.string() });
const success = z.object({ kind: z.literal("Status"), status: z.literal("Success") });

export const pageShape = ({ apiVersion }: ResourceType): z.ZodType =>
  page.refine((reply) => [apiVersion, "meta.k8s.io/v1"].includes(reply.apiVersion));

export const objectShape = ({ kind }: ResourceType): z.ZodType =>
  object.refine((reply) => [kind, "PartialObjectMetadata"].includes(reply.kind));

/** The object while finalizers hold it, and for some types always. */
export const deletionShape = (type: ResourceType): z.ZodType => z.union([success, objectShape(type)]);

export const eventShape = z.union([
  z.object({ type: z.enum(["ADDED", "MODIFIED", "DELETED"]), object: named }),
  z.object({ type: z.literal("BOOKMARK"), object: z.object({ metadata: z.object({ resourceVersion: z.string() }) }) }),
  z.object({ type: z.literal("ERROR"), object: z.object({ code: z.number(), message: z.string() }) }),
]);

export const reviewShape = z.object({ status: z.object({ userInfo: z.object({ username: z.string() }) }) });
