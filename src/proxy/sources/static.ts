import { WproxyError } from '../../support/errors.js';
import { hasProxyUrl, USE_NONE, type Source } from './source.js';

/** The values written in the inventory. */
export const staticValues: Source = {
  keys: ['httpProxy', 'httpsProxy', 'noProxy'],
  read({ source, httpProxy, httpsProxy, noProxy }) {
    const values = { httpProxy, httpsProxy, noProxy };
    if (hasProxyUrl(values)) return values;
    throw new WproxyError(
      'source-empty',
      `${source.where}: source static has neither proxy.httpProxy nor proxy.httpsProxy`,
      `Set them. ${USE_NONE}`,
    );
  },
};
