/** The assumptions in the order in which they are tried. */
import { type Assumption, judge, notShown, type Verdict } from './assumption.js';
import { BOOTS } from './assumptions/boots.js';
import { LOGS_CLEAN, POWERSHELL, SCRIPTS_RUN, systemOf } from './assumptions/powershell.js';
import { TLS_PROBE } from './assumptions/probe.js';
import { CTR_PULL } from './assumptions/pull.js';
import { CHECK_TIME, SERVICE_RESTART } from './assumptions/questions.js';
import { RESTART, SECOND_REQUEST } from './assumptions/restart.js';
import { SERVICES } from './assumptions/services.js';
import { NOTHING_LEFT, STORAGE } from './assumptions/storage.js';
import type { NodeUnderTest } from './node.js';
import { Trial } from './trial.js';

const BEFORE_RESTART = [
  ...POWERSHELL,
  ...SERVICES,
  ...BOOTS,
  ...STORAGE,
  TLS_PROBE,
  CTR_PULL,
  CHECK_TIME,
];
/** These leave traces in the node's logs and its keys' times, so they too need `--restart`. */
const BEFORE_TURN = [SERVICE_RESTART, SECOND_REQUEST];
const AFTER_RESTART = [LOGS_CLEAN, NOTHING_LEFT];

export const ASSUMPTIONS: Assumption<never>[] = [
  SCRIPTS_RUN,
  ...BEFORE_RESTART,
  ...BEFORE_TURN,
  ...RESTART,
  ...AFTER_RESTART,
];

export async function* tryAssumptions(
  node: NodeUnderTest,
  restart: boolean,
): AsyncGenerator<Verdict> {
  if (restart) await Trial.requireFleetAtRest(node);
  const first = await judge(SCRIPTS_RUN, node, false);
  yield first;
  if (first.outcome === 'FAILS') {
    yield* ASSUMPTIONS.slice(1).map((each) => notShown(each, 'No script runs.'));
    return;
  }
  const { isWine } = await systemOf(node);
  let whyNoRestart = restart ? null : 'It needs --restart.';
  const beforeRestart = async (assumption: Assumption) => {
    const verdict = await judge(assumption, node, isWine);
    if (verdict.outcome === 'FAILS') whyNoRestart ??= 'A node is not restarted after a failure.';
    return verdict;
  };
  for (const each of BEFORE_RESTART) yield await beforeRestart(each);

  if (whyNoRestart) {
    yield* BEFORE_TURN.map((each) => notShown(each, String(whyNoRestart)));
  } else {
    // Ctrl-C reaches the CLI too, which finishes the node. The rollback must still follow.
    process.on('SIGINT', () => {
      whyNoRestart ??= 'The suite was interrupted.';
      console.error('The suite goes on only to leave the node as it was.');
    });
    for (const each of BEFORE_TURN) {
      yield whyNoRestart ? notShown(each, whyNoRestart) : await beforeRestart(each);
    }
  }

  const trial = whyNoRestart ? null : await Trial.plan(node);
  // Ctrl-C may have come during the planning.
  if (trial && !whyNoRestart) for (const each of RESTART) yield await judge(each, trial, isWine);
  else yield* RESTART.map((each) => notShown(each, String(whyNoRestart)));
  for (const each of AFTER_RESTART) yield await judge(each, node, isWine);
}
