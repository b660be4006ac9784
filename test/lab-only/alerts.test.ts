/** Gives promtool the shipped alert rules, and metrics that wproxy wrote on a simulated node. */
import { readFileSync } from 'node:fs';
import { mkdtemp, readFile, rm, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { expect } from 'chai';
import { parse, stringify } from 'yaml';
import { upFleet } from '../harness/fleet/client.js';
import type { Fleet } from '../harness/fleet/types.js';
import { DEPLOY } from '../harness/lab/accounts.js';
import { run } from '../harness/lab/processes.js';
import { installPrometheus } from '../harness/lab/prometheus.js';
import { PROXY_CA } from '../harness/support/certificates.js';
import { editInventory, wproxy } from '../harness/support/cli.js';
import { expectExit, plantPassword, setProxy } from '../harness/support/scenes.js';

const RULES_FILE = join(DEPLOY, 'prometheus', 'alerts.yaml');
const RULES: { alert: string; expr: string }[] = parse(readFileSync(RULES_FILE, 'utf8')).groups[0]
  .rules;

const STEP_SECONDS = 300;
const STEPS = (4 * 86_400) / STEP_SECONDS;

type State =
  'never in sync' | 'in sync' | 'drifted' | 'halted' | 'failing' | 'proxy down' | 'proxy refuses';

interface Story {
  /** Without one, Prometheus gets no metrics. */
  readonly state?: State;
  /** Whether runs go on to succeed or to fail as the last one did. */
  readonly runs: 'succeed' | 'repeat' | 'stop';
  /** Further series, in promtool's notation. */
  readonly series?: Record<string, string>;
  /** All the alerts that fire, by the time that has passed. */
  readonly firing: Record<string, string[]>;
}

const LAST_SUCCESS = 'wproxy_last_success_timestamp_seconds';
const CRON_JOB = '{namespace="wproxy",cronjob="wproxy"}';
const JOB = 'namespace="wproxy",job_name="wproxy-29000000"';

const STORIES: Record<string, Story> = {
  'stay quiet while all is in sync': {
    state: 'in sync',
    runs: 'succeed',
    firing: { '0m': [], '4d': [] },
  },
  'report drift after three days': {
    state: 'drifted',
    runs: 'repeat',
    firing: { '71h': [], '73h': ['WproxyOutOfSync'] },
  },
  'give a first rollout three days too': {
    state: 'never in sync',
    runs: 'repeat',
    firing: { '0m': [], '71h': [], '73h': ['WproxyOutOfSync'] },
  },
  'report a halt at once': { state: 'halted', runs: 'repeat', firing: { '0m': ['WproxyHalted'] } },
  'report failures after an hour': {
    state: 'failing',
    runs: 'repeat',
    firing: { '55m': [], '65m': ['WproxyRunsFailing'] },
  },
  'report a check of doctor at once': {
    state: 'proxy down',
    runs: 'repeat',
    firing: { '0m': ['WproxyDoctorCheckFailing'] },
  },
  'report a schedule that has stopped': {
    state: 'in sync',
    runs: 'stop',
    firing: { '11h': [], '13h': ['WproxyNotRunning'] },
  },
  'report a proxy that refuses a node at once': {
    state: 'proxy refuses',
    runs: 'repeat',
    firing: { '0m': ['WproxyProxyFailing'] },
  },
  'report a CA 30 days before it expires': {
    state: 'in sync',
    runs: 'succeed',
    series: { wproxy_ca_expiry_timestamp_seconds: `${31 * 86_400}x${STEPS}` },
    firing: { '23h': [], '25h': ['WproxyCAExpiring'] },
  },
  'count the three days across a new pod': {
    runs: 'stop',
    series: {
      [`${LAST_SUCCESS}{pod="old"}`]: `1+${STEP_SECONDS}x144 stale`,
      [`${LAST_SUCCESS}{pod="new"}`]: `_x144 0x${STEPS}`,
    },
    firing: { '83h': [], '85h': ['WproxyOutOfSync'] },
  },
  "report the CronJob's failed Job until a later one succeeds": {
    runs: 'stop',
    series: {
      [`kube_cronjob_created${CRON_JOB}`]: `1x${STEPS}`,
      [`kube_job_status_start_time{${JOB}}`]: `_x6 1800x${STEPS}`,
      [`kube_job_failed{${JOB},condition="true"}`]: `_x7 1x${STEPS}`,
      [`kube_cronjob_status_last_successful_time${CRON_JOB}`]: `_x13 3900x${STEPS}`,
    },
    firing: { '30m': [], '40m': ['WproxyJobFailed'], '70m': [], '1d': [] },
  },
  'report missing metrics': {
    runs: 'stop',
    firing: { '55m': [], '65m': ['WproxyMetricsMissing'] },
  },
};

/** Holds each sample for four days. promtool's clock starts at 0, so the timestamps move there. */
function seriesOf(metrics: string, runs: Story['runs']) {
  return [...metrics.matchAll(/^(\w.*) (\S+)$/gm)].map(([, series, value]) => {
    const isTime = /_last_\w+_timestamp_seconds/.test(series) && value !== '0';
    const moves = runs === 'succeed' || (runs === 'repeat' && series.includes('_last_run_'));
    const start = isTime ? `1+${moves ? STEP_SECONDS : 0}` : `${value}+0`;
    return { series, values: `${start}x${STEPS}` };
  });
}

describe('the metrics and the alert rules', function () {
  this.timeout(20 * 60_000);
  const written = new Map<State, string>();
  let promtool: string, dir: string, fleet: Fleet | undefined;

  before('install promtool', async () => ({ promtool } = await installPrometheus()));

  before('have wproxy write metrics in each state', async () => {
    dir = await mkdtemp(join(tmpdir(), 'wproxy-alerts-'));
    fleet = await upFleet('sim', dir, 1, { temporary: true });
    async function record(state: State, code: number, ...args: string[]) {
      expectExit(await wproxy({ dir }, [...args, '--metrics-file', 'wproxy.prom']), code);
      written.set(state, await readFile(join(dir, 'wproxy.prom'), 'utf8'));
    }

    await record('never in sync', 3, 'sync', '--max-restarts', '0');
    await editInventory(fleet, { name: 'prod "east"' });
    await record('in sync', 0, 'sync');
    await record('in sync', 0, 'doctor');
    await plantPassword(fleet);
    await record('drifted', 3, 'sync', '--max-restarts', '0');
    await record('failing', 1, 'sync', '--inventory', 'missing.yaml');
    expectExit(await wproxy(fleet, ['halt']), 0);
    await record('halted', 1, 'sync');
    expectExit(await wproxy(fleet, ['resume']), 0);
    // The fleet's API server listens there, and it is no proxy.
    const { server } = parse(await readFile(join(dir, 'kubeconfig'), 'utf8')).clusters[0].cluster;
    await setProxy(fleet, { httpProxy: server, httpsProxy: server });
    await editInventory(fleet, { 'proxy.checkUrls': ['https://registry.lab.test/'] });
    await record('proxy down', 1, 'doctor');
    await rm(join(dir, 'wproxy.prom'));
    await writeFile(join(dir, 'ca.pem'), PROXY_CA.pem);
    await editInventory(fleet, { 'proxy.trustedCA': 'ca.pem' });
    await record('proxy refuses', 1, 'sync');
  });

  after(async () => {
    await fleet?.stop();
    await rm(dir, { recursive: true, force: true, maxRetries: 3 });
  });

  it('pass promtool check metrics', async () => {
    for (const metrics of written.values()) {
      await writeFile(join(dir, 'checked.prom'), metrics);
      await run('sh', ['-c', '"$0" check metrics <checked.prom', promtool], { cwd: dir });
    }
  });

  it('pass promtool check rules', async () => {
    const output = await run(promtool, ['check', 'rules', '--lint-fatal', RULES_FILE]);
    expect(output).to.include(`${RULES.length} rules found`);
  });

  it('name only metrics that wproxy writes', () => {
    const named = RULES.flatMap(({ expr }) => expr.match(/\bwproxy_\w+/g) ?? []);
    expect([...written.values()].join('').match(/^\w+/gm)).to.include.members(named);
  });

  it('each fire in one of the stories below', () => {
    const fired = Object.values(STORIES).flatMap(({ firing }) => Object.values(firing).flat());
    expect([...new Set(fired)]).to.have.members(RULES.map(({ alert }) => alert));
  });

  for (const [title, { state, runs, series = {}, firing }] of Object.entries(STORIES)) {
    it(title, async () => {
      const interval = `${STEP_SECONDS}s`;
      const test = {
        interval,
        input_series: [
          ...seriesOf((state && written.get(state)) ?? '', runs),
          ...Object.entries(series).map(([series, values]) => ({ series, values })),
        ],
        promql_expr_test: Object.entries(firing).map(([time, alerts]) => ({
          expr: 'group by (alertname) (ALERTS{alertstate="firing"})',
          eval_time: time,
          exp_samples: alerts.map((alert) => ({ labels: `{alertname="${alert}"}`, value: 1 })),
        })),
      };
      const file = join(dir, 'story.yaml');
      const suite = { rule_files: [RULES_FILE], evaluation_interval: interval, tests: [test] };
      await writeFile(file, stringify(suite));
      await run(promtool, ['test', 'rules', file]);
    });
  }
});
