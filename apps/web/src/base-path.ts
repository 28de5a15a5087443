/** Reads a value that the server has written into the page. */
export const pageSetting = (name: string): string | null =>
  document.querySelector<HTMLMetaElement>(`meta[name="kubetide-${name}"]`)?.content || null;

const publicPath = pageSetting('public-path');

/** What comes before every path of this page: the public URL's path, unless the page was opened without it. */
export const BASE_PATH = publicPath && `${location.pathname}/`.startsWith(`${publicPath}/`) ? publicPath : '';

export const withoutBasePath = (pathname: string): string => pathname.slice(BASE_PATH.length) || '/';
