/** A return URL must fit in a cookie. */
const MAX_LENGTH = 2400;

/**
 * Returns the URL of one of this server's pages, from its path below the public URL. Anything else gives the first page,
 * so that a sign-in link cannot send people to another site.
 */
export function returnUrlOf(publicUrl: string, path: string | null): string {
  const home = `${publicUrl}/`;
  if (!path?.startsWith('/')) return home;
  const url = new URL(publicUrl + path);
  // Dot segments could leave a public URL that has a path, and the sign-in routes could make a loop.
  if (!url.href.startsWith(home) || /^(\/|auth\/)/i.test(url.href.slice(home.length))) return home;
  const page = url.origin + url.pathname;
  return (
    [url.href, page + url.search, page].find((href) => JSON.stringify(href).length <= MAX_LENGTH) ?? home
  );
}
