"""The paper's running text: the methods with their references, and a draft of the results."""
