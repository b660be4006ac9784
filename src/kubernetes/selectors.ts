const HOSTNAME = 'kubernetes.io/hostname';

type Labels = Readonly<Record<string, string>>;

export interface Requirement {
  readonly key: string;
  readonly operator: 'In' | 'NotIn' | 'Exists' | 'DoesNotExist' | 'Gt' | 'Lt';
  readonly values?: readonly string[];
}

export interface Selector {
  readonly matchLabels?: Labels;
  readonly matchExpressions?: readonly Requirement[];
}

export function selects(
  { matchLabels = {}, matchExpressions = [] }: Selector,
  labels: Labels,
): boolean {
  return (
    Object.entries(matchLabels).every(([key, value]) => labels[key] === value) &&
    matchExpressions.every((requirement) => meets(labels, requirement))
  );
}

function meets(labels: Labels, { key, operator, values = [] }: Requirement): boolean {
  const present = Object.hasOwn(labels, key);
  const listed = values.some((value) => value === labels[key]);
  const lead = Number(labels[key]) - Number(values[0]);
  return {
    In: listed,
    NotIn: !listed,
    Exists: present,
    DoesNotExist: !present,
    Gt: lead > 0,
    Lt: lead < 0,
  }[operator];
}

type Terms = readonly (Selector & { readonly matchFields?: readonly Requirement[] })[];

/** The part of a pod's spec that says on which Nodes it may run. */
export interface Placement {
  readonly nodeSelector?: Labels;
  readonly affinity?: {
    readonly nodeAffinity?: {
      readonly requiredDuringSchedulingIgnoredDuringExecution?: {
        readonly nodeSelectorTerms: Terms;
      };
    };
  };
}

export function mayRunOn(
  placement: Placement,
  node: { readonly name: string; readonly labels: Labels },
): boolean {
  const terms = termsOf(placement);
  const fits = terms?.some(
    (term) =>
      selects(term, node.labels) &&
      selects({ matchExpressions: term.matchFields }, { 'metadata.name': node.name }),
  );
  return selects({ matchLabels: placement.nodeSelector }, node.labels) && fits !== false;
}

/** Whether it names a single Node. */
export function isPinned(placement: Placement): boolean {
  const names = ({ key, operator, values }: Requirement): boolean =>
    [HOSTNAME, 'metadata.name'].includes(key) && operator === 'In' && values?.length === 1;
  const [term, other] = termsOf(placement) ?? [];
  const required = other ? [] : [...(term?.matchExpressions ?? []), ...(term?.matchFields ?? [])];
  return HOSTNAME in (placement.nodeSelector ?? {}) || required.some(names);
}

function termsOf({ affinity }: Placement): Terms | undefined {
  return affinity?.nodeAffinity?.requiredDuringSchedulingIgnoredDuringExecution?.nodeSelectorTerms;
}
