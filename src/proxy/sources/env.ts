import { WproxyError } from '../../support/errors.js';
import { Field } from '../field.js';
import { hasProxyUrl, USE_NONE, type Source } from './source.js';
import { variablesIn } from './variables.js';

/** wproxy's own environment. Unset variables are an error: cron is the usual cause. */
export const env: Source = {
  keys: [],
  read({ source }, context) {
    const values = variablesIn(new Field(context.env, () => "wproxy's environment"));
    if (hasProxyUrl(values)) return values;
    throw new WproxyError(
      'source-empty',
      `${source.where}: the source is env, but neither HTTP_PROXY nor HTTPS_PROXY is set`,
      `Set them where wproxy runs: cron and systemd do not read your profile. ${USE_NONE}`,
    );
  },
};
