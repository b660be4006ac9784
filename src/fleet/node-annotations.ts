/** What admins and other controllers have written on a Node, and what that means for wproxy. */
import type { ClusterSettings } from '../inventory/types.js';
import type { ClusterNode } from '../kubernetes/types.js';
import type { Problem } from '../support/errors.js';

const EXCLUDE = 'wproxy/exclude';
const OPERATOR = 'windowsmachineconfig.openshift.io';
const MACHINE_ANNOTATIONS = {
  'cluster.x-k8s.io/machine':
    'Give wproxy the role in deploy/cluster-api.yaml, or annotate the Machine with cluster.x-k8s.io/skip-remediation',
  'machine.openshift.io/machine': 'Annotate the MachineHealthCheck with cluster.x-k8s.io/paused',
};

/** Why wproxy must not change this node, or null if it may. */
export function leftAlone(
  node: ClusterNode | null,
  cluster: ClusterSettings | null,
): Problem | null {
  if (node === null) return null;
  return (
    exclusion(node) ??
    removal(node) ??
    (cluster?.windowsOperator === 'take-over' ? null : operatorClaim(node))
  );
}

export function exclusion({ name, annotations }: ClusterNode): Problem | null {
  if ((annotations[EXCLUDE] ?? 'false') === 'false') return null;
  return {
    code: 'excluded',
    message: `Its Node has the annotation ${EXCLUDE}`,
    hint: `To include it: kubectl annotate node ${name} ${EXCLUDE}-`,
  };
}

export function operatorIsWorkingOn({ annotations, labels }: ClusterNode): boolean {
  const wantedVersion = annotations[`${OPERATOR}/desired-version`];
  return (
    `${OPERATOR}/reboot-required` in annotations ||
    labels[`${OPERATOR}/upgrading`] === 'true' ||
    (wantedVersion !== undefined && wantedVersion !== annotations[`${OPERATOR}/version`])
  );
}

export function healthCheckWarnings(nodes: readonly ClusterNode[]): string[] {
  return Object.entries(MACHINE_ANNOTATIONS).flatMap(([annotation, remedy]) => {
    const names = nodes.filter((node) => annotation in node.annotations).map(({ name }) => name);
    if (names.length === 0) return [];
    return (
      `A MachineHealthCheck may delete the Machine of ${names.join(', ')} during a slow restart. ` +
      `${remedy} until the rollout is over.`
    );
  });
}

/** If the Node were deleted during its turn, the rollout would halt for no good reason. */
function removal({ leaving }: ClusterNode): Problem | null {
  if (!leaving) return null;
  return {
    code: 'node-leaving',
    message: 'Its Node is being removed from the cluster',
    hint: 'If the Node stays after all, a later run changes it.',
  };
}

function operatorClaim({ annotations }: ClusterNode): Problem | null {
  if (!(`${OPERATOR}/version` in annotations || `${OPERATOR}/desired-version` in annotations)) {
    return null;
  }
  return {
    code: 'operator-managed',
    message: "OpenShift's Windows operator manages this node, and reverts what others write",
    hint: 'Leave it to the operator, or set cluster.windowsOperator to take-over.',
  };
}
