/** Pods and budgets for drain tests, the same on either fleet. */

export const PODS = '/api/v1/namespaces/default/pods';
export const BUDGETS = '/apis/policy/v1/namespaces/default/poddisruptionbudgets';

export const STRICT = { deleteEmptyDirData: false, evictUnmanagedPods: false };
export const LENIENT = { deleteEmptyDirData: true, evictUnmanagedPods: true };
export const EMPTY_DIR = { volumes: [{ name: 'scratch', emptyDir: {} }] };

/** No garbage collector knows this kind, so none removes the pod for lack of an owner. */
export function ownedBy(kind = 'Widget', name = 'owner', apiVersion = 'tests.example/v1') {
  const uid = '0a0a0a0a-0000-4000-8000-000000000001';
  return { ownerReferences: [{ apiVersion, kind, name, uid, controller: true }] };
}

/** On win-1, labelled `app: <name>`, and with a controller unless `metadata` is given. */
export function podObject(name: string, metadata: object = ownedBy(), spec: object = {}) {
  return {
    apiVersion: 'v1',
    kind: 'Pod',
    metadata: { name, labels: { app: name }, ...metadata },
    spec: {
      nodeName: 'win-1',
      containers: [{ name: 'app', image: 'registry.example/app:1' }],
      ...spec,
    },
  };
}

export function budgetFor(app: string, spec: object = { minAvailable: 1 }, name = app) {
  return {
    apiVersion: 'policy/v1',
    kind: 'PodDisruptionBudget',
    metadata: { name },
    spec: { selector: { matchLabels: { app } }, ...spec },
  };
}

export function podStatus(phase: string, ready = false) {
  return { status: { phase, conditions: [{ type: 'Ready', status: ready ? 'True' : 'False' }] } };
}
