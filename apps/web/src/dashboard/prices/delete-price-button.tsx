import type { ReactNode } from 'react';
import { useMutation } from 'urql';
import { browserZone } from '../format/time.js';
import { DeleteButton } from '../forms/delete-button.js';
import { DeletePrice } from './operations.js';
import { useFinishedMonths } from './use-finished-months.js';

export function DeletePriceButton({ id }: { id: string }): ReactNode {
  const [, deletePrice] = useMutation(DeletePrice);
  const { changeFinishedMonths, checkbox, noteErrors } = useFinishedMonths();
  return (
    <DeleteButton
      name={`price ${id}`}
      remove={async () => {
        const { data, error } = await deletePrice({ id, timeZone: browserZone(), changeFinishedMonths });
        noteErrors(data?.result.userErrors);
        return { userErrors: data?.result.userErrors, error };
      }}
    >
      <p>Its hours will be priced as if it had never been set. To keep their cost, end it instead.</p>
      {checkbox}
    </DeleteButton>
  );
}
