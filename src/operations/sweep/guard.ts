/** Makes a destroy one of a sweep's: it leaves marked data, and asks again whether to spare the cluster. */
import type { Controls } from "../../engine/admission.js";
import { clauseOf, type Naming } from "../../engine/errors.js";
import { isOwned } from "../../engine/graph.js";
import type { Unchecked } from "../../engine/report.js";
import { objectionAmong, reasonToSpare, type SparingRules } from "./sparing.js";

export const tooLittle = (kind: string, reason: string): string =>
  `too little of it was seen, since ${kind} could not be listed: ${clauseOf(reason)}`;

export const sparedBecause = (reason: string): string =>
  `The sweep spares this cluster: ${reason}. Nothing was changed.`;

/** `onSpared` hears the reason, which also refuses the run. */
export function sweepGuard(
  rules: SparingRules,
  naming: Naming,
  onSpared?: (reason: string, objection: boolean, gap?: Unchecked) => void,
): NonNullable<Controls["sweep"]> {
  return ({ graph, failed: [gap] }) => {
    const own = [...graph.values()].filter(isOwned);
    const reason = reasonToSpare(own, own, rules, naming) ?? (gap && tooLittle(gap.kind.name, gap.reason));
    const objection = gap !== undefined || objectionAmong(own, rules) !== undefined;
    if (reason) onSpared?.(reason, objection, gap && { kind: gap.kind.name, reason: gap.reason });
    return reason && sparedBecause(reason);
  };
}
