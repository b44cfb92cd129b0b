// Shows the server's answer and the browser's in the title.
'use client';
import { useEffect } from 'react';
import * as api from 'tumblehop';
import { exercise } from '../exercise.js';

export function Client({ fromServer }) {
  useEffect(() => {
    exercise(api).then(answer => (document.title = `${fromServer}, ${answer}`));
  }, [fromServer]);
  return null;
}
