# The settings that docker-compose.yml uses unless STEPWELL_PROJECT names another folder.
# Keys such as OPENAI_API_KEY go in a .env file beside this one.
Models: {} # For example: { Default: [openai/<model id>] }
