/**
 * What a platform says of its target. Its flags, its block in metadata.json, its fields in a ClusterDeprovision with
 * their rules, and the help all follow from this. `--help` reads every definition, so none may load a package.
 */
import type { ZodType } from "zod";
import type { Tags } from "../../engine/model.js";
import type { CHECKS } from "./checks.js";
import type { Prefixes } from "./identifiers.js";
import type { ClusterNames } from "./names.js";
import type { Target } from "./targets.js";

export interface Field<Value = unknown> {
  /** One that is added later gives no default, which would change the digest that stored requests are pinned to. */
  check(is: typeof CHECKS): ZodType<Value>;
  /** It says where to look, so `scan` takes it, and a report and a status show it. */
  readonly site?: true;
  /** Of a site: its check gives a default, so no spec needs it. */
  readonly implied?: true;
  /** It is a list of texts. Its flag repeats, its check also takes one text with commas, and a report shows that. */
  readonly list?: true;
  /** It says how the cluster is reached and not which is meant, so a flag may replace what metadata.json gives. */
  readonly route?: true;
  readonly metadata?: {
    /** Of an object, or a list of them: their fields. */
    readonly members?: readonly string[];
    /** Old files lack it, so the flag, its variable or the spec may supply it. */
    readonly mayLack?: true;
  };
  /** Where a running OpenShift cluster has it: a path that begins with `Infrastructure` or `DNS`, and may pass lists. */
  readonly live?: string;
  /** Platforms may share a flag. `env` supplies it where no file is read. */
  readonly flag?: { readonly usage: string; readonly help: string; readonly env?: string };
  /** It is immutable there. `formerly` names an older field, with one text, which counts where this one is empty. */
  readonly spec?: { readonly help: string; readonly max?: number; readonly formerly?: string };
}

/**
 * Two names have a meaning: `identifiers`, which a platform with `tags` has, and `clusterDomain`, which is made from
 * the cluster's name and its base domain.
 */
export type Fields<T extends Target> = {
  readonly [Name in Exclude<keyof T, "platform" | keyof ClusterNames>]: Field<T[Name]>;
};

/** An object of metadata.json, whose names match in any letter case. */
export interface Members {
  value(name: string): unknown;
  /** Those of a list. */
  objects(name: string): Members[];
}

export interface PlatformDefinition {
  readonly name: Target["platform"];
  /** As its makers write it. */
  readonly title: string;
  readonly fields: Readonly<Record<string, Field>>;
  /** Where its block in metadata.json is not simply its fields. */
  readonly metadata?: {
    fieldsIn(block: Members): Record<string, unknown>;
    blockOf(target: Target): object;
    /** The credentials in the file, as the keys of a Secret. */
    secretIn(block: Members): Record<string, string> | undefined;
  };
  /** With no `tags`: users can still tag its resources, to keep or protect them. */
  readonly userTags?: true;
  /** Absent where no filter of tags says what a cluster owns. */
  readonly tags?: {
    /** The identifiers that the installer and Hive give a cluster with these names. */
    of(names: ClusterNames): Tags[];
    /** Where they are not the usual ones: the starts of the keys that name a cluster, and of the other owners' keys. */
    readonly prefixes?: Prefixes;
    /** The key whose value is an infraID here, whatever it holds elsewhere. */
    readonly infraIDKey?: string;
    /** The installer reads one map of them from metadata.json, and no list. */
    readonly singleMap?: true;
  };
  /** Where `scan` can search several: the variables that name the first, and else where `--all-regions` begins. */
  readonly regions?: { readonly env: readonly string[]; readonly first: string };
  /** What a spec may give to gain access, each with its help. */
  readonly access: {
    readonly credentials: string;
    readonly certificates?: string;
    readonly assumeRole?: string;
    /** Whether its configuration has named profiles. A spec cannot choose one. */
    readonly profiles?: true;
    /** A few wrong passwords lock the account, so the operator tries none twice. */
    readonly locksOut?: true;
  };
  /** Whether it publishes its prices. */
  readonly priceList?: true;
  /** Whether Hive's requests for it are served. */
  readonly hive: boolean;
}

export const takesTags = ({ tags, userTags }: PlatformDefinition): boolean => Boolean(tags ?? userTags);

/** A field's value as flags, specs and reports have it. */
export const textOf = (value: unknown): string | undefined =>
  Array.isArray(value) ? value.join(",") : [value].find((one) => typeof one === "string");
