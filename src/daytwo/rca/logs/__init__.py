"""Reading logs as they come: any common format becomes a stream of records, in bounded memory."""
