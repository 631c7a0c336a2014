package deep

const Size = 4
