import type { ComponentProps, ReactNode } from 'react';
import { Link } from 'wouter';
import './button.css';

type Variant = 'plain' | 'primary' | 'danger' | 'quiet';

export function Button({
  variant = 'plain',
  ...props
}: ComponentProps<'button'> & { variant?: Variant }): ReactNode {
  return <button type="button" className={`button ${variant}`} {...props} />;
}

interface ButtonLinkProps {
  href: string;
  variant?: Variant;
  children: ReactNode;
}

export function ButtonLink({ variant = 'plain', ...props }: ButtonLinkProps): ReactNode {
  return <Link className={`button ${variant}`} {...props} />;
}
