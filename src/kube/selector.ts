export interface LabelSelector {
  readonly matchLabels?: Readonly<Record<string, string>>;
  readonly matchExpressions?: readonly {
    readonly key: string;
    readonly operator: "In" | "NotIn" | "Exists" | "DoesNotExist";
    readonly values?: readonly string[];
  }[];
}

function termsOf({
  matchLabels = {},
  matchExpressions = [],
}: LabelSelector): NonNullable<LabelSelector["matchExpressions"]> {
  const exact = Object.entries(matchLabels).map(([key, value]) => ({ key, operator: "In" as const, values: [value] }));
  return [...exact, ...matchExpressions];
}

/** Whether the selector asks for some label to be there. One that does not also matches objects with no labels. */
export function requiresLabel(selector: LabelSelector): boolean {
  return termsOf(selector).some(({ operator }) => operator === "In" || operator === "Exists");
}

export function selects(selector: LabelSelector, labels: Readonly<Record<string, string>> = {}): boolean {
  return termsOf(selector).every(({ key, operator, values = [] }) => {
    const value = Object.hasOwn(labels, key) ? labels[key] : undefined;
    if (operator === "Exists" || operator === "DoesNotExist") return (value !== undefined) === (operator === "Exists");
    return (value !== undefined && values.includes(value)) === (operator === "In");
  });
}

/** As the `labelSelector` of a request. */
export function formatSelector(selector: LabelSelector): string {
  return termsOf(selector)
    .map(({ key, operator, values = [] }) => {
      if (operator === "Exists") return key;
      return operator === "DoesNotExist" ? `!${key}` : `${key} ${operator.toLowerCase()} (${values.join(",")})`;
    })
    .join(",");
}
