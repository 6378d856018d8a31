def repair(tokens, sql, dialect):
    return tokens
