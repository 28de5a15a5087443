import { useEffect, type ReactNode } from 'react';
import { Link } from 'wouter';
import './page.css';

export interface Crumb {
  label: string;
  href: string;
}

interface PageProps {
  title: string;
  /** The pages above this one, outermost first. */
  crumbs?: Crumb[];
  /** Shown beside the title. */
  badges?: ReactNode;
  actions?: ReactNode;
  children: ReactNode;
}

export function Page({ title, crumbs = [], badges, actions, children }: PageProps): ReactNode {
  useEffect(() => {
    document.title = `${title} · kubetide`;
  }, [title]);
  return (
    <div className="stack">
      <header className="page-header row">
        <div>
          {crumbs.length > 0 && (
            <nav aria-label="Breadcrumbs">
              <ol>
                {crumbs.map(({ label, href }) => (
                  <li key={href}>
                    <Link href={href}>{label}</Link>
                  </li>
                ))}
              </ol>
            </nav>
          )}
          <div className="page-title row">
            <h1>{title}</h1>
            {badges}
          </div>
        </div>
        {actions && <div className="row">{actions}</div>}
      </header>
      {children}
    </div>
  );
}
