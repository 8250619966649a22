import * as tf from "@tensorflow/tfjs";

export interface Factors {
  users: tf.Tensor2D;
  films: tf.Tensor2D;
}

/** Factorises the ratings by gradient descent. A rating of zero is a film not seen. */
export function factorise(table: number[][], onProgress: (step: number, error: tf.Tensor) => void): Factors {
  const ratings = tf.tensor2d(table);
  const seen = ratings.greater(0).toFloat();
  let users = tf.randomUniform<tf.Rank.R2>([table.length, 2], 0, 1, "float32", 1);
  let films = tf.randomUniform<tf.Rank.R2>([table[0].length, 2], 0, 1, "float32", 2);
  for (let step = 1; step <= 120; step++) {
    const error = users.matMul(films, false, true).sub(ratings).mul(seen);
    [users, films] = [users.sub(error.matMul(films).mul(0.02)), films.sub(error.matMul(users, true).mul(0.02))];
    if (step % 40 === 0) onProgress(step, error.square().sum());
  }
  return { users, films };
}
