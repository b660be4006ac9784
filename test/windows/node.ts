/** The node under test, reached with wproxy's own inventory, SSH and bootstrap. */
import assert from 'node:assert/strict';
import { randomBytes } from 'node:crypto';
import { hostsToDial } from '../../src/cli/node-keys.js';
import type { ResolvedHost, Workspace } from '../../src/cli/workspace.js';
import { createDialer } from '../../src/ssh/dialer.js';
import { observeRequest } from '../../src/plan/observe-request.js';
import { systemClock } from '../../src/support/clock.js';
import { WproxyError } from '../../src/support/errors.js';
import { getOrCreate } from '../../src/support/maps.js';
import { createWindowsHost } from '../../src/windows/host.js';
import { loadCompactScript } from '../../src/windows/scripts.js';
import type { HostFacts, WindowsHost } from '../../src/windows/types.js';
import { bootstrapCommand, decodeFrame, encodeScriptCall } from '../../src/windows/wire.js';

const CALL_LIMIT_MS = 180_000;

/** Where Windows may make a key for a certificate store of the machine. */
const STORE_KEYS = [
  'SOFTWARE\\Microsoft\\SystemCertificates',
  'SOFTWARE\\Microsoft\\EnterpriseCertificates',
  'SOFTWARE\\Policies\\Microsoft\\SystemCertificates',
];

export class NodeUnderTest {
  readonly #id = randomBytes(4).toString('hex');
  readonly #dialer = createDialer({ env: process.env, readOnly: true });
  readonly #readings = new Map<string, Promise<unknown>>();

  readonly startedAt = Date.now();
  readonly scratch = `wproxy-check-${this.#id}`;
  readonly variable = `WPROXY_CHECK_${this.#id.toUpperCase()}`;
  /** Travels in requests as a proxy's password would, so that the logs can be searched for it. */
  readonly planted = `Planted${randomBytes(12).toString('hex')}`;
  readonly windows: WindowsHost;

  private constructor(
    readonly workspace: Workspace,
    readonly host: ResolvedHost,
  ) {
    const { summary, target } = host;
    const dialer = this.#dialer;
    this.windows = createWindowsHost({ name: summary.name, target, dialer, clock: systemClock });
  }

  /** The workspace's `--limit` must name one host. A glob or a label could pick a node by surprise. */
  static async find(workspace: Workspace): Promise<NodeUnderTest> {
    const hosts = (await hostsToDial(workspace, 'read')).filter(({ selected }) => selected);
    if (hosts.length === 1 && hosts[0].named) return new NodeUnderTest(workspace, hosts[0]);
    const hint = '`wproxy config` lists the hosts.';
    throw new WproxyError('limit-no-match', '--host must be the name of exactly one host', hint);
  }

  /** Runs a script of `test/windows/scripts` on a connection of its own. */
  async run<Reply>(script: string, request: object = {}): Promise<Reply> {
    const { scratch, planted } = this;
    const data = { scratch, planted, storeKeys: STORE_KEYS, ...request };
    const text = loadCompactScript(`../test/windows/scripts/${script}`);
    const input = encodeScriptCall(script, Buffer.from(text).toString('base64'), data);
    return decodeFrame(script, await this.#exec(bootstrapCommand(), input)) as Reply;
  }

  /** The least that any tool must do: log in, and start PowerShell. */
  async greet(): Promise<void> {
    const script = Buffer.from("'hello'", 'utf16le').toString('base64');
    const command = `powershell.exe -NoProfile -NonInteractive -EncodedCommand ${script}`;
    assert.match((await this.#exec(command, '')).stdout, /hello/, 'PowerShell did not answer.');
  }

  /** As `run`, for a script whose one reply serves several assumptions. */
  once<Reply>(script: string, request?: object): Promise<Reply> {
    return this.#remember(script, () => this.run(script, request));
  }

  /** What wproxy itself saw when it first looked. */
  facts(): Promise<HostFacts> {
    return this.#remember('observe', () => this.observe());
  }

  observe(): Promise<HostFacts> {
    return this.windows.observe(observeRequest(this.workspace.inventory));
  }

  close(): void {
    this.windows.close();
    this.#dialer.close();
  }

  async #exec(command: string, input: string) {
    const signal = AbortSignal.timeout(CALL_LIMIT_MS);
    const session = await this.#dialer.connect(this.host.target, signal);
    try {
      return await session.exec(command, input, signal);
    } finally {
      session.close();
    }
  }

  #remember<T>(name: string, read: () => Promise<T>): Promise<T> {
    return getOrCreate(this.#readings, name, read) as Promise<T>;
  }
}
