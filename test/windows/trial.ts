/** A whole turn and its rollback by the built CLI, on a copy of the inventory with one more variable. */
import assert from 'node:assert/strict';
import { spawn } from 'node:child_process';
import { rm, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { text } from 'node:stream/consumers';
import { isMapping, readYamlFile } from '../../src/support/yaml/load.js';
import { observeRequest } from '../../src/plan/observe-request.js';
import type { FleetResult, StatusResult } from '../../src/results/types.js';
import { WproxyError } from '../../src/support/errors.js';
import type { AntreaSettings, HostFacts, Installation } from '../../src/windows/types.js';
import { BIN } from '../harness/support/cli.js';
import { systemOf } from './assumptions/powershell.js';
import type { NodeUnderTest } from './node.js';

export class Trial {
  /** Beside the original, so that its relative paths hold. */
  readonly #inventory: string;
  /** With `cluster: none`, where the copy's lock and notes go. */
  readonly #stateFolder: string;
  #synced: Promise<{ result: FleetResult; facts: HostFacts }> | undefined;
  #isRolledBack = false;

  private constructor(
    readonly node: NodeUnderTest,
    readonly before: HostFacts,
    private readonly installation: Installation,
    /** Stands in for Antrea's cleanup on a node that has none. */
    private readonly stub: AntreaSettings | null,
  ) {
    this.#inventory = join(dirname(node.workspace.inventory.path), `${node.scratch}.json`);
    this.#stateFolder = join(tmpdir(), node.scratch);
  }

  /** Throws where a turn would overrule an admin's decision. */
  static async requireFleetAtRest({ workspace }: NodeUnderTest): Promise<void> {
    const { path, rollout } = workspace.inventory;
    const { error, lock, halts, turns, revision } = await wproxy<StatusResult>(path, ['status']);
    if (error) throw new WproxyError(error.code, error.message, error.hint);
    assert.ok(
      !lock && halts.length + turns.length === 0,
      '--restart needs a fleet at rest, but `wproxy status` shows a run, a halt or an open turn.',
    );
    assert.ok(
      rollout.revision === undefined || rollout.revision === revision,
      '--restart would give the node settings that rollout.revision does not approve.',
    );
  }

  /** Changes nothing. */
  static async plan(node: NodeUnderTest): Promise<Trial> {
    const { antrea } = node.workspace.inventory;
    const before = await node.observe();
    const needsStub =
      antrea.cleanup === 'auto' &&
      before.antrea?.scriptExists === false &&
      before.antrea.registration === 'absent';
    const script = `${(await systemOf(node)).systemRoot}\\${node.scratch}\\cleanup.ps1`;
    const stub = needsStub ? { script, arguments: null } : null;
    return new Trial(node, before, await node.windows.installation(), stub);
  }

  get hasShutdownScript(): boolean {
    const { antrea } = this.before;
    const isWanted = this.node.workspace.inventory.antrea.cleanup !== 'absent';
    return isWanted && !!antrea && !antrea.foreignScript && (antrea.scriptExists || !!this.stub);
  }

  observe(): Promise<HostFacts> {
    const request = observeRequest(this.node.workspace.inventory);
    return this.node.windows.observe({ ...request, antrea: this.stub ?? request.antrea });
  }

  sync(): Promise<{ result: FleetResult; facts: HostFacts }> {
    return (this.#synced ??= this.#sync());
  }

  async canRollBack(): Promise<boolean> {
    await this.sync();
    const { turns } = await this.#wproxy<StatusResult>('status');
    return turns.length === 0 && (await this.observe()).variables.has(this.node.variable);
  }

  async rollBack(): Promise<FleetResult> {
    // The window may have closed since the turn, and the scratch variable must not stay.
    const result = await this.#change('rollback', '--ignore-window');
    this.#isRolledBack = result.result === 'changed';
    return result;
  }

  /** After a failure it leaves all that wproxy needs to put the node back. */
  async tidyUp(): Promise<void> {
    const { turns, halts } = await this.#wproxy<StatusResult>('status');
    const advice =
      `Follow docs/runbook.md with --inventory ${this.#inventory} and ` +
      `WPROXY_STATE_DIR=${this.#stateFolder}, then delete that inventory.`;
    assert.ok(turns.length === 0, `A turn is still open. ${advice}`);
    assert.ok(
      halts.every(({ by }) => by === 'rollback'),
      `The rollout is halted. ${advice}`,
    );
    const facts = await this.observe();
    assert.ok(!facts.variables.has(this.node.variable), `The scratch variable is set. ${advice}`);

    const { windows } = this.node;
    const { parts } = this.installation;
    if (!parts.includes('shutdown-script')) await windows.setShutdownScript(facts, null);
    if (!parts.includes('folder')) await windows.removeFolder(facts);
    if (this.stub) await this.node.run('stub', { present: false });
    if (this.#isRolledBack) await this.#wproxy('resume');
    const { halts: left } = await this.#wproxy<StatusResult>('status');
    assert.ok(left.length === 0, `The rollback's halt still stands. ${advice}`);
    await rm(this.#inventory);
    await rm(this.#stateFolder, { recursive: true, force: true });
  }

  async #sync(): Promise<{ result: FleetResult; facts: HostFacts }> {
    await this.#copyInventory();
    if (this.stub) await this.node.run('stub', { present: true });
    const result = await this.#change('sync');
    return { result, facts: await this.observe() };
  }

  async #copyInventory(): Promise<void> {
    const { workspace, variable, planted } = this.node;
    const { data } = await readYamlFile(workspace.inventory.path, 'the inventory');
    assert.ok(isMapping(data));
    const copy = {
      ...data,
      env: { ...Object(data.env), [variable]: planted },
      rollout: { ...Object(data.rollout), revision: undefined },
      notify: undefined,
      ...(this.stub && { antrea: { cleanup: 'required', script: this.stub.script } }),
    };
    await writeFile(this.#inventory, JSON.stringify(copy), { mode: 0o600, flag: 'wx' });
  }

  async #change(...args: string[]): Promise<FleetResult> {
    // The restart would break the connection that is kept.
    this.node.windows.close();
    const limit = ['--limit', this.node.host.summary.name];
    return this.#wproxy(...args, ...limit, '--yes', '--reason', 'npm run test:windows');
  }

  #wproxy<Result>(...args: string[]): Promise<Result> {
    // The copy names no webhook, so wproxy would not keep its URL from a hook.
    const webhook = this.node.workspace.inventory.webhook?.reveal();
    const kept = Object.entries(process.env).filter(([, value]) => value?.trim() !== webhook);
    const env = { ...Object.fromEntries(kept), WPROXY_STATE_DIR: this.#stateFolder };
    return wproxy(this.#inventory, args, env);
  }
}

async function wproxy<Result>(
  inventory: string,
  args: string[],
  env = process.env,
): Promise<Result> {
  const child = spawn(process.execPath, [BIN, ...args, '-i', inventory, '-o', 'json'], {
    env,
    stdio: ['ignore', 'pipe', 'inherit'],
  });
  return JSON.parse(await text(child.stdout));
}
