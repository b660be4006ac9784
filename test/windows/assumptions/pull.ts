import assert from 'node:assert/strict';
import { NodeMatcher } from '../../../src/fleet/match.js';
import { requestBeforeTurn } from '../../../src/rollout/turn/pulls.js';
import { type Assumption, NotShown } from '../assumption.js';

/** Causes that lie in how wproxy calls ctr.exe, and not in the node's way out. */
const MISUSED = /did not start|No help topic|flag provided|object required|without a message/i;

export const CTR_PULL: Assumption = {
  id: 'ctr-pull',
  claim:
    "The ctr.exe beside containerd fetches a manifest and its config with containerd's environment",
  labStandIn: 'ctr.exe',
  async check({ workspace, host, windows }) {
    const cluster = await workspace.clusters.own();
    const node = new NodeMatcher((await cluster?.windowsNodes()) ?? []).guess(host.summary);
    const request = await requestBeforeTurn({ inventory: workspace.inventory, cluster }, node);
    if (!request.images?.length) throw new NotShown('wproxy would try no image on this node.');

    const { pulls } = await windows.observe(request);
    if (!pulls) throw new NotShown('With verification: boot, no process is opened.');
    if (pulls.length === 0) throw new NotShown('No ctr.exe lies beside a running containerd.');
    const misused = pulls.find(({ problem }) => MISUSED.test(problem ?? ''));
    assert.ok(!misused, `The call fails: ${misused?.problem}.`);
    if (pulls.some(({ reached }) => reached === 'config')) return;
    throw new NotShown(`ctr.exe ran, but got no config: ${pulls[0].problem}.`);
  },
};
